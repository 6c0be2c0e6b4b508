#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/launch.hpp"
#include "model/policy.hpp"
#include "model/test_kind.hpp"
#include "os/project_folders.hpp"

namespace perfband {

constexpr const char* bundle_advice =
    "a bundle holds only the files that the test names; if it lacks one, add that to DATA";

/// One add_perf_test() call, as CMake wrote it down.
struct TestSpec {
  std::string name;
  TestKind kind = TestKind::unknown;
  std::vector<std::string> labels;
  std::string format;
  std::string csv_unit;
  std::vector<std::string> csv_inputs;
  std::vector<std::string> command;    ///< With an emulator in front; a static test's one binary.
  std::vector<std::string> arguments;  ///< ARGS, and COMMAND's words after the first.
  std::string filter;
  std::map<std::string, std::string> renamed_cases;  ///< A partner's names, with today's.
  std::vector<std::string> environment;
  std::vector<std::string> modifications;    ///< The test's ENVIRONMENT_MODIFICATION property.
  std::vector<std::string> preset_settings;  ///< Those of a preset's variables that are in effect.
  /// How much of its environment it states. Earlier releases left the rest to be inherited.
  enum class Stated { keyword, keyword_and_property, all };
  Stated stated_environment = Stated::all;
  std::vector<std::string> library_path;  ///< A copy's own libraries.
  Path working_directory;
  std::vector<Path> data;
  std::vector<Path> target_files;  ///< Of DEPENDS, and of the other targets that the call names.
  Path file;                       ///< The spec's own.
  ProjectFolders folders;
  bool is_built = false;  ///< The program is a target of the project.
  bool is_bundled = false;
  bool has_own_device = false;  ///< A GPU test whose program chooses the device, as in Vulkan.
  Path baseline_dir;
  Policy policy;
  bool states_direction = false;  ///< `policy.better` was given, and is no mere default.
  std::vector<DeclaredLaunch> launches;
  double budget = 0;
  double timeout = 0;
  Facts built_with;         ///< "build_type", "compiler" and "call".
  std::string skip_reason;  ///< Why this build cannot run the test.
};

/// A test as the configure-time manifest lists it.
struct ListedTest {
  std::string name;
  TestKind kind = TestKind::unknown;
  std::vector<std::string> labels;
  Path baseline_dir;
};

struct Manifest {
  std::vector<ListedTest> tests;
  std::vector<std::string> configurations;  ///< Empty under single-config generators.
  Path source_dir;
  std::string build_target;   ///< Builds all that the tests may load.
  std::string update_target;  ///< Empty in a bundle, which has no build system.
};

}  // namespace perfband
