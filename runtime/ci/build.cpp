#include "ci/build.hpp"

#include <sstream>

#include "base/text.hpp"
#include "ci/archive.hpp"
#include "git/repository.hpp"
#include "json/document.hpp"
#include "os/environment.hpp"
#include "os/own_program.hpp"
#include "os/process.hpp"
#include "os/toolchain.hpp"
#include "partner/base_checkout.hpp"
#include "partner/cmake_cache.hpp"

namespace perfband {
namespace {

// Submodules come from the checkout's own clones. The credentials that fetched those are gone by
// now, or belong to them alone.
void add_work_tree(const Path& repository, const std::string& commit, const Path& folder) {
  if (capture({"git", "cat-file", "-e", commit}, repository).status != 0) {
    run_git(repository, {"fetch", "-q", "origin", commit});
  }
  run_git(repository, {"worktree", "add", "-q", "--force", "--detach", folder, commit});
  std::istringstream entries(run_git(folder, {"ls-files", "--stage", "-z"}));
  for (std::string entry; std::getline(entries, entry, '\0');) {
    if (!starts_with(entry, "160000 ")) continue;
    const std::string submodule = entry.substr(entry.find('\t') + 1);
    if (std::filesystem::exists(repository / submodule / ".git")) {
      add_work_tree(repository / submodule, entry.substr(7, entry.find(' ', 7) - 7),
                    folder / submodule);
    } else {
      run_git(folder, {"submodule", "update", "-q", "--init", "--recursive", "--", submodule});
    }
  }
}

// Returns the build's cache. The options are read in each side's own checkout, so that a path in
// them never leads the base to the change's files.
CMakeCache build_bundle(const CiSettings& settings, const Path& checkout, const Path& build,
                        const Path& bundle) {
  require_in_log(
      "configuring",
      {"bash", "-euc", "options=(" + settings.cmake_options + "\n)\n\"$@\" \"${options[@]}\"",
       "cmake-options", "cmake", "-S", settings.source, "-B", build, "-DCMAKE_BUILD_TYPE=Release",
       "-DPERFBAND_RUNNER=" + own_program().string()},
      checkout);
  if (!std::filesystem::exists(TestTree(build).manifest_path())) {
    throw Error("it has no perf tests; add one with add_perf_test");
  }
  CMakeCache cache = cache_of(build);
  const std::string build_type = cache["CMAKE_BUILD_TYPE"].value;
  build_programs(TestTree::open(build, build_type));
  require_in_log("bundling", {"cmake", "--install", build, "--config", build_type, "--component",
                              "perf-bundle", "--prefix", bundle});
  // Each measuring job puts its own in this place.
  std::filesystem::remove(bundle / "perfband" / "bin" / "perfband");
  return cache;
}

// A project that calls find_package(perfband) and has no other finds this installation.
void offer_own_installation() {
  const std::string earlier = environment("CMAKE_PREFIX_PATH");
  set_environment("CMAKE_PREFIX_PATH", earlier + (earlier.empty() ? "" : ":") +
                                           own_program().parent_path().parent_path().string());
}

}  // namespace

void build_both_sides(const Workspace& workspace, const CiPlan& plan) {
  const CiSettings& settings = plan.settings;
  const Path scratch = workspace.scratch();
  const Path bundles = scratch / "bundles";
  require_in_log("the setup command", {"bash", "-euo", "pipefail", "-c", settings.setup});
  offer_own_installation();
  CMakeCache cache = build_bundle(settings, ".", scratch / "build-head", bundles / "head");
  const Path expected = workspace.build() / "perfband";
  create_directories(expected);
  for (const char* part : {"manifest.json", "baselines"}) {
    std::filesystem::copy(bundles / "head" / "perfband" / part, expected / part,
                          std::filesystem::copy_options::recursive);
  }

  std::string base_failure;
  if (!plan.base.empty()) {
    try {
      add_work_tree(".", plan.base, scratch / "source-base");
      build_bundle(settings, scratch / "source-base", scratch / "build-base", bundles / "base");
      copy_file(TestTree(bundles / "base").manifest_path(), base_manifest_file(workspace));
    } catch (const Error& error) {
      // Otherwise no change could add the first perf test, or mend a broken target branch.
      base_failure = error.what();
      remove_all(bundles / "base");
      fmt::print("The base was not built, so only the baselines judge this run: {}\n",
                 base_failure);
    }
  }
  pack_archive(bundles, workspace.archive());
  const Json record{{"run_id", plan.run_id + "-" + current_attempt()},
                    {"glibc", c_library_version()},
                    {"perfband_version", cache["PERFBAND_VERSION"].value},
                    {"base_failure", base_failure}};
  write_file_atomically(workspace.build() / "build.json", to_text(record) + "\n");
}

BuildRecord load_build_record(const Workspace& workspace) {
  const Path file = workspace.build() / "build.json";
  if (!std::filesystem::exists(file)) throw Error("nothing was built, so nothing was measured");
  const Document document(file);
  const Node root = document.root();
  return {root["run_id"].text(), root.text_at("glibc"), root.text_at("perfband_version"),
          root.text_at("base_failure")};
}

}  // namespace perfband
