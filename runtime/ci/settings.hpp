#pragma once

#include <map>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// One kind of machine that measures.
struct CiRunner {
  std::string name;
  std::vector<std::string> runs_on;
  std::vector<std::string> labels;    ///< It takes the tests with any of these; all if empty.
  std::vector<std::string> profiles;  ///< Empty where the machine's model varies.
  int shards = 1;
  bool parallel_gpus = false;
  std::map<std::string, std::string> environment;
  std::string setup;
  std::string container = R"("")";  ///< JSON: an image, or an object as GitHub takes it.

  [[nodiscard]] bool takes(const ListedTest& test) const;
};

/// A workflow's inputs by name, as they were typed. Those that were left empty are absent.
using CiInputs = std::map<std::string, std::string>;

/// Reads each input from its variable: `cmake-options` from PERF_CMAKE_OPTIONS, and so on.
CiInputs inputs_from_environment();

/// How a project has set its check up.
struct CiSettings {
  /// Fills in the defaults. Throws Error for a mistake.
  explicit CiSettings(const CiInputs& inputs);

  std::vector<CiRunner> runners;
  std::string setup;
  std::string cmake_options;  ///< Words for a shell.
  Path source;
  std::vector<std::string> baseline_folders;
  std::string labels;  ///< A pattern: only tests with such a label belong to the check.
  std::string smoke_label;
  std::string full_run_label;
  int creep_days = 0;
};

}  // namespace perfband
