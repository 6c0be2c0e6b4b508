#pragma once

#include <cmath>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace perfband {

struct Launch {
  std::vector<std::string> command;
  Path working_directory{};
  std::vector<std::string> environment{};  ///< NAME=value over our own, or NAME to unset it.
  double deadline = HUGE_VAL;              ///< In monotonic_seconds().
  bool channel = false;                    ///< Hands the child a socket as Process::channel_number.
  bool show_output = false;                ///< Lets the child write to our terminal.

  Path watched_file{};   ///< Another file that must stay within the input limit.
  Path watch_log{};      ///< Where to list what it uses; see footprint.hpp.
  std::string advice{};  ///< For the message, if it fails after exiting with an error.
};

struct NoAnswer : std::exception {};

/// A child in its own process group, with its output in files. Destruction kills the group.
/// Whatever waits throws RunFailure once the deadline or the output limit has passed.
class Process {
 public:
  static constexpr int channel_number = 63;
  static constexpr std::uintmax_t max_output_bytes = 256 * mebibyte;

  explicit Process(Launch launch);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// Whether it ends within the time.
  bool wait(double seconds = HUGE_VAL);
  /// Valid once it has ended: the exit status, or 128 plus the signal.
  [[nodiscard]] int exit_status() const;
  /// "exited with status 3" or "was killed by signal 11 (Segmentation fault)".
  [[nodiscard]] std::string describe_end() const;
  /// Throws RunFailure with the program's name, `what` it did, and the last of its output.
  [[noreturn]] void fail(const std::string& what) const;

  [[nodiscard]] Path output_file() const { return scratch_.path() / "stdout"; }
  [[nodiscard]] Path error_file() const { return scratch_.path() / "stderr"; }

  void send(const std::string& text);
  /// What the child sent up to the next NUL byte; nothing once it has ended or closed the channel.
  /// Throws NoAnswer after `patience` seconds.
  std::optional<std::string> receive(double patience);
  void close_channel() { channel_ = Descriptor(); }

  /// Freezes and thaws the whole group, so that its idle threads cannot disturb another process.
  void suspend() const;
  void resume() const;

 private:
  bool has_ended();
  void enforce_limits() const;

  Launch launch_;
  ScratchFolder scratch_;
  Descriptor channel_;
  std::string received_;
  int pid_ = -1;
  std::optional<int> wait_status_;
};

struct Captured {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a tool such as git to its end.
Captured capture(std::vector<std::string> command, const Path& working_directory = {});

}  // namespace perfband
