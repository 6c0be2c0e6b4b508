#include "ci/base_choice.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/process.hpp"

namespace perfband {
namespace {

constexpr const char* call_pattern = "add_perf_test|perfband_add_test";
constexpr std::size_t farthest_stand_in = 256;  // In commits before the base.
constexpr std::size_t tried_one_by_one = 8;

std::vector<std::string> on_cmake_files(std::vector<std::string> command) {
  command.insert(command.end(), {"--", "*CMakeLists.txt", "*.cmake"});
  return command;
}

std::vector<std::string> first_parents(const Repository& repository,
                                       std::vector<std::string> range) {
  range.insert(range.begin(), {"rev-list", "--first-parent"});
  return split_lines(run_git(repository.top(), range));
}

// For each commit of a first-parent line, newest first. Only those that edit a call are searched.
std::vector<bool> which_mention_tests(const Repository& repository,
                                      const std::vector<std::string>& line) {
  // A project whose calls lie in a submodule gives no hint.
  const bool has_hints = mentions_perf_tests(repository, "HEAD");
  std::vector<bool> mentions(line.size(), true);
  if (!has_hints) return mentions;
  const auto edits = split_lines(
      run_git(repository.top(),
              on_cmake_files({"log", "--first-parent", "-m", "--no-patch", "--format=%H", "-i",
                              "-G", call_pattern, line.back() + ".." + line.front()})));
  const std::set<std::string> edited(edits.begin(), edits.end());
  for (std::size_t index = 0; index < line.size(); ++index) {
    const bool is_as_child = index > 0 && edited.count(line[index - 1]) == 0;
    mentions[index] =
        is_as_child ? mentions[index - 1] : mentions_perf_tests(repository, line[index]);
  }
  return mentions;
}

}  // namespace

bool mentions_perf_tests(const Repository& repository, const std::string& commit) {
  const Captured done =
      capture(on_cmake_files({"git", "grep", "-qiE", call_pattern, commit}), repository.top());
  if (done.status > 1) throw Error("git grep failed: {}", trim(done.errors));
  return done.status == 0;
}

std::vector<std::string> stand_ins_for(const Repository& repository, const std::string& base,
                                       bool may_be_later) {
  std::vector<std::string> line;
  if (may_be_later) line = first_parents(repository, {"--skip=1", base + "..HEAD"});
  const std::size_t place = line.size();
  for (std::string& commit :
       first_parents(repository, {"-n", std::to_string(farthest_stand_in + 1), base})) {
    line.push_back(std::move(commit));
  }
  const std::vector<bool> mentions = which_mention_tests(repository, line);
  std::vector<std::string> nearest;
  for (std::size_t distance = 1; distance < line.size(); ++distance) {
    // Below the first, the index wraps around and is out of range too.
    for (const std::size_t index : {place + distance, place - distance}) {
      if (index < line.size() && mentions[index]) nearest.push_back(line[index]);
    }
  }
  // Each one costs a build.
  std::vector<std::string> chosen;
  for (std::size_t rank = 1; rank <= nearest.size(); ++rank) {
    const bool is_power_of_two = (rank & (rank - 1)) == 0;
    if (rank <= tried_one_by_one || is_power_of_two || rank == nearest.size()) {
      chosen.push_back(nearest[rank - 1]);
    }
  }
  return chosen;
}

}  // namespace perfband
