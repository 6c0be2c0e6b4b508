#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/case.hpp"
#include "os/files.hpp"

namespace perfband {

/// Twice a Google Benchmark file of 100,000 cases with 9 repetitions each.
constexpr std::uintmax_t max_result_bytes = 1024 * mebibyte;

/// What the runner wants of one process.
struct RunRequest {
  Path output;
  std::string filter;                  ///< The test's FILTER.
  std::vector<std::string> selectors;  ///< Case::selector of the cases to rerun; empty for all.
  bool on_gpu = false;
  int repetitions = 1;     ///< Of a host case,
  double min_seconds = 0;  ///< and how long each should take.
};

/// What a reader needs to know and the file does not say.
struct ReadOptions {
  std::string csv_unit{};                 ///< "ms", or with its direction: "TFLOP/s:higher".
  std::vector<std::string> csv_inputs{};  ///< The columns that hold no measurement.
};

class Source;

/// A row of the table in table.cpp.
struct Format {
  /// Who applies FILTER and picks the cases of a rerun.
  enum class Chooser { runner, program };

  /// What `{output}` names. A folder exists when the program starts. A stem is the start of one
  /// file's path, and that file is read as a stream.
  enum class Output { file, folder, stem };

  std::string_view name;
  bool (*recognises)(Source& source);
  Measurement (*read)(Source& source);
  /// Adds the runner's flags to the user's arguments. Without it, or with `{output}` among those,
  /// the runner adds nothing and chooses the cases itself.
  std::vector<std::string> (*arguments)(const RunRequest& request,
                                        const std::vector<std::string>& user_arguments) = nullptr;
  Chooser chooser = Chooser::runner;
  Output output = Output::file;
  int status_after_skips = 0;  ///< With which the program exits if every test skipped something.
};

const std::vector<Format>& all_formats();

/// Throws Error for an unknown name.
const Format& format_named(std::string_view name);

/// Throws Error for a file that is unfinished, malformed or holds a name twice. Messages call the
/// file `name`.
Measurement read_measurement(const Path& file, const Format& format, const std::string& name,
                             const ReadOptions& options = {});

struct ResultFile {
  std::string name;
  std::string_view format;
  Measurement measurement;
};

/// As read_measurement(), but detects the format, and refuses a file with no cases. The file may be
/// a pipe, or "-" for standard input.
ResultFile read_any_format(const Path& file, const ReadOptions& options = {});

}  // namespace perfband
