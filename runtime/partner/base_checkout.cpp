#include "partner/base_checkout.hpp"

#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"
#include "git/repository.hpp"
#include "os/cpu.hpp"
#include "os/environment.hpp"
#include "os/process.hpp"
#include "partner/cmake_cache.hpp"

namespace perfband {
namespace {

// A repository of its own, so that the user's gets no worktree entry. Unlike an archive, a checkout
// touches only the files that differ, which keeps the next build short.
void check_out(const Path& repository, const std::string& commit, const Path& checkout) {
  std::filesystem::create_directories(checkout);
  run_git(checkout, {"init", "-q"});
  run_git(checkout, {"-c", "protocol.file.allow=always", "fetch", "-q", "--depth=1",
                     "--no-recurse-submodules", repository.string(), commit});
  run_git(checkout, {"checkout", "-q", "--force", "--detach", commit});
  const std::string listing = run_git(checkout, {"ls-files", "--stage", "-z"});
  for (const auto& entry : split_lines(replace_all(listing, std::string(1, '\0'), "\n"))) {
    if (!starts_with(entry, "160000 ")) continue;
    const Path submodule = entry.substr(entry.find('\t') + 1);
    if (!std::filesystem::exists(repository / submodule / ".git")) continue;
    check_out(repository / submodule, entry.substr(7, entry.find(' ', 7) - 7),
              checkout / submodule);
  }
}

CMakeCache cache_of(const TestTree& tree) {
  return parse_cmake_cache(read_file(tree.root() / "CMakeCache.txt"));
}

void run_step(const std::string& title, std::vector<std::string> command, bool show_output) {
  fmt::print("perfband: {}\n", title);
  std::fflush(stdout);
  Launch launch{std::move(command)};
  launch.show_output = show_output;
  Process process(launch);
  process.wait();
  if (process.exit_status() != 0) process.fail(process.describe_end() + " while " + title);
}

}  // namespace

std::string ctest_of(const TestTree& tree) {
  return cache_of(tree).at("CMAKE_CTEST_COMMAND").value;
}

void build_programs(const TestTree& tree) {
  std::vector<std::string> command{cache_of(tree).at("CMAKE_COMMAND").value, "--build", tree.root(),
                                   "--target", "perfband-programs"};
  if (environment("CMAKE_BUILD_PARALLEL_LEVEL").empty()) {
    command.insert(command.end(), {"--parallel", std::to_string(allowed_cores().size())});
  }
  if (!tree.configuration().empty()) {
    command.insert(command.end(), {"--config", tree.configuration()});
  }
  run_step("building " + tree.root().string(), command, true);
}

Path source_of(const TestTree& tree) {
  Path source = tree.manifest_head().source_dir;
  if (source.empty()) throw Error("{} is a bundle; name a build folder", tree.root().string());
  return source;
}

std::string fork_point(const TestTree& tree, const std::string& revision) {
  const Repository repository = Repository::holding(source_of(tree));
  const std::string tip = repository.commit_of(revision);
  try {
    std::string fork = repository.merge_base(tip, "HEAD");
    if (fork == tip) return revision;
    fmt::print("perfband: {} has moved on, so the base is the merge base\n", revision);
    return fork;
  } catch (const Error&) {
    fmt::print("perfband: {} and HEAD have no commit in common here, so it is the base as it is\n",
               revision);
    return revision;
  }
}

Path build_base(const TestTree& tree, const std::string& revision) {
  const Path source = source_of(tree);
  // This also clears a git hook's variables, which would aim the private checkout, and the clones
  // that CMake makes, at the user's repository.
  const Path below_top = trim(run_git(source, {"rev-parse", "--show-prefix"}));
  Path repository = source;  // Spelt as CMake has it, which may be through a link.
  for (const Path& part : below_top) {
    if (!part.empty()) repository = repository.parent_path();
  }
  const std::string commit = Repository::holding(source).commit_of(revision);
  const Path home = tree.root() / "perfband-base";
  check_out(repository, commit, home / "source");

  const CMakeCache cache = cache_of(tree);
  std::vector<std::string> configure{cache.at("CMAKE_COMMAND").value, "-S",
                                     home / "source" / below_top, "-B", home / "build"};
  const auto options =
      same_options(cache, {repository, cache.at("CMAKE_CACHEFILE_DIR").value, home / "source"});
  configure.insert(configure.end(), options.begin(), options.end());
  // The old cache would keep options that this build no longer has. Object files stay.
  std::filesystem::remove(home / "build" / "CMakeCache.txt");
  std::filesystem::remove(TestTree(home / "build").manifest_path());
  run_step(fmt::format("configuring the base, {:.10}", commit), configure, false);
  if (!std::filesystem::exists(TestTree(home / "build").manifest_path())) {
    throw Error("{} has no perf tests to pair with; name a later commit", revision);
  }
  build_programs(TestTree::open(home / "build", tree.configuration()));
  return home / "build";
}

}  // namespace perfband
