#pragma once

#include <string>
#include <vector>

#include "model/launch.hpp"
#include "model/policy.hpp"
#include "model/test_kind.hpp"
#include "os/project_folders.hpp"

namespace perfband {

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
  std::vector<std::string> environment;
  bool has_whole_environment = false;  ///< With the test's property, which older specs lack.
  Path working_directory;
  std::vector<Path> data;
  Path file;  ///< The spec's own.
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
  std::string update_target;  ///< Empty in a bundle, which has no build system.
};

}  // namespace perfband
