#include "partner/origin.hpp"

#include <algorithm>
#include <set>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "git/repository.hpp"
#include "judge/evidence.hpp"
#include "measure/call_environment.hpp"
#include "partner/cmake_cache.hpp"
#include "partner/side.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

// With those of its submodules.
void add_work_tree_files(const Path& top, std::set<Path>& files) {
  for (const auto& name : split(
           run_git(top, {"ls-files", "-z", "--cached", "--others", "--exclude-standard"}), '\0')) {
    const Path path = top / name;
    if (std::filesystem::is_regular_file(path)) {
      files.insert(path);
    } else if (!ends_with(name, "/") && !std::filesystem::is_symlink(path) &&
               std::filesystem::exists(path / ".git")) {
      add_work_tree_files(path, files);
    }
  }
}

bool shapes_the_code(const std::string& name, const CacheEntry& entry) {
  if (entry.type == "INTERNAL" || entry.type == "STATIC" || entry.value.empty() ||
      contains(entry.value, "/") || ends_with(entry.value, "NOTFOUND")) {
    return false;
  }
  if (!starts_with(name, "CMAKE_"))
    return !starts_with(name, "PERFBAND_") && !starts_with(name, "FETCHCONTENT_");
  return contains(name, "_FLAGS") || contains(name, "_ARCHITECTURES") ||
         contains(name, "_OPTIMIZATION") || ends_with(name, "_STANDARD");
}

}  // namespace

std::string sources_digest(const TestTree& tree) {
  const Manifest manifest = tree.manifest();
  if (manifest.source_dir.empty()) return "";
  const Path top = repository_top(real_path(manifest.source_dir));
  if (!std::filesystem::exists(top / ".git")) return "";
  std::set<Path> files;
  try {
    add_work_tree_files(top, files);
  } catch (const Error&) {
    return "";  // Figures can be recorded without git.
  }
  std::set<Path> left_out;
  for (const ListedTest& test : manifest.tests) left_out.insert(real_path(test.baseline_dir));
  for (const Path& file : files) {
    if (file.filename() == "CMakeCache.txt") left_out.insert(file.parent_path());
  }
  std::string text;
  for (const Path& file : files) {
    const std::string name = file.lexically_relative(top);
    const auto holds_it = [&](const Path& folder) {
      return folder != top && lies_in(folder, file);
    };
    if (name[0] == '.' || file.extension() == ".md" ||
        std::any_of(left_out.begin(), left_out.end(), holds_it))
      continue;
    text += fmt::format("{} {}\n", name, content_digest(file));
  }
  for (const auto& [name, entry] : cache_of(tree.root())) {
    if (shapes_the_code(name, entry)) text += fmt::format("{}={}\n", name, entry.value);
  }
  return digest_of(text);
}

std::string program_digest(const std::string& sources, const TestSpec& stated,
                           const TestSpec& running) {
  if (sources.empty()) return "";
  std::set<std::string> parts{sources};
  for (const auto& [key, value] : stated.built_with) parts.insert(fmt::format("{}={}", key, value));
  const Side side = list_side(with_whole_repository(stated), library_search_path(running));
  for (const auto& [path, entry] : side.files.entries()) {
    if (entry.status.kind != FileStatus::Kind::file || side.owns(path) ||
        is_machines_file(path, side.call.folders))
      continue;
    parts.insert(known_file(path, entry, side.call.folders).mark);
  }
  return digest_of(join({parts.begin(), parts.end()}, "\n"));
}

KeptReference figures_of_commit(const Baseline& baseline, const std::string& program) {
  const bool is_origin = !program.empty() && origin_seal(program, baseline) == baseline.origin.seal;
  KeptReference figures;
  for (const auto& [name, entry] : baseline.cases) {
    const auto standing = baseline.origin.standings.find(name);
    const bool has_moved = is_origin && standing != baseline.origin.standings.end();
    figures.cases[name] = {
        entry.expected, has_moved ? at_standing(entry.expected, standing->second) : entry.expected,
        is_origin};
  }
  return figures;
}

}  // namespace perfband
