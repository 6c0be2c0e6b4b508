#include "os/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/clock.hpp"
#include "os/footprint.hpp"
#include "os/supervision.hpp"

namespace perfband {
namespace {

// How often the limits are checked. Each wake-up can disturb the benchmark a little.
constexpr double watch_interval = 0.05;

std::pair<Descriptor, Descriptor> connected_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot create a socket pair: {}", std::strerror(errno));
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool redirect(int descriptor, const Path& path, int flags) {
  const Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0600));
  return file && ::dup2(file.get(), descriptor) >= 0;
}

// Runs in the child. Returns only on failure, with the step that failed.
std::string become(const Launch& launch, const Path& output, const Path& errors, int channel) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!launch.show_output) {
    ::setpgid(0, 0);
    if (!redirect(STDIN_FILENO, "/dev/null", O_RDONLY) ||
        !redirect(STDOUT_FILENO, output, O_WRONLY | O_CREAT) ||
        !redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT)) {
      return "its output file " + output.string();
    }
  }
  if (channel >= 0) ::dup2(channel, Process::channel_number);
  if (!launch.working_directory.empty() && ::chdir(launch.working_directory.c_str()) != 0) {
    return "its working directory " + launch.working_directory.string();
  }
  for (const auto& setting : launch.environment) {
    contains(setting, "=") ? ::putenv(const_cast<char*>(setting.c_str()))
                           : ::unsetenv(setting.c_str());
  }
  std::vector<char*> words;
  words.reserve(launch.command.size() + 1);
  for (const auto& word : launch.command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  if (!launch.watch_log.empty()) watch_from_here(launch.watch_log);
  ::execvp(words[0], words.data());
  return launch.command[0];
}

std::uintmax_t size_or_zero(const Path& path) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

std::string last_lines(const Path& path) {
  constexpr std::size_t most_lines = 12;
  auto lines = split_lines(trim(read_tail(path, 1500)));
  if (lines.size() > most_lines) lines.erase(lines.begin(), lines.end() - most_lines);
  return lines.empty() ? "" : "\n  | " + join(lines, "\n  | ");
}

}  // namespace

Process::Process(Launch launch) : launch_(std::move(launch)) {
  begin_supervision();
  Descriptor child_channel;
  if (launch_.channel) std::tie(channel_, child_channel) = connected_pair();
  auto [report, child_report] = connected_pair();
  pid_ = ::fork();
  if (pid_ < 0) throw RunFailure("cannot start a process: {}", std::strerror(errno));
  if (pid_ == 0) {
    std::string cause = become(launch_, output_file(), error_file(), child_channel.get());
    cause += std::string(": ") + std::strerror(errno);
    ::send(child_report.get(), cause.data(), cause.size(), MSG_NOSIGNAL);
    ::_exit(127);
  }
  child_report = Descriptor();
  std::array<char, 4096> cause{};
  if (::recv(report.get(), cause.data(), cause.size() - 1, MSG_WAITALL) > 0) {
    ::waitpid(pid_, nullptr, 0);
    throw RunFailure("the program could not be started: {}; check that it exists and is built",
                     cause.data());
  }
}

Process::~Process() {
  if (has_ended()) return;
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Process::has_ended() {
  int status = 0;
  if (!wait_status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) wait_status_ = status;
  return wait_status_.has_value();
}

void Process::enforce_limits() const {
  if (size_or_zero(output_file()) + size_or_zero(error_file()) > max_output_bytes ||
      size_or_zero(launch_.watched_file) > max_input_bytes) {
    fail(fmt::format("flooded its output (the limit is {} MiB) and was stopped",
                     max_output_bytes / mebibyte));
  }
  if (monotonic_seconds() > launch_.deadline) {
    fail("was still running at the test's TIMEOUT and was killed; raise TIMEOUT if it is no hang");
  }
}

bool Process::wait(double seconds) {
  const double end = monotonic_seconds() + seconds;
  while (!has_ended() && monotonic_seconds() < end) {
    wait_for_event(-1, watch_interval);
    enforce_limits();
  }
  return has_ended();
}

int Process::exit_status() const {
  const int status = wait_status_.value();
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::string Process::describe_end() const {
  const int status = wait_status_.value();
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status),
                     ::strsignal(WTERMSIG(status)));
}

void Process::fail(const std::string& what) const {
  // A test can go on after its base has failed, and must not be blamed for that one's children.
  ::kill(-pid_, SIGKILL);
  const bool is_advised = wait_status_ && exit_status() != 0 && !launch_.advice.empty();
  throw RunFailure("{} {}{}{}{}", Path(launch_.command[0]).filename().string(), what,
                   is_advised ? " (" + launch_.advice + ")" : "", last_lines(output_file()),
                   last_lines(error_file()));
}

void Process::send(const std::string& text) {
  // A child that has died shows at the next receive().
  ::send(channel_.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> Process::receive(double patience) {
  const double last_moment = monotonic_seconds() + patience;
  std::array<char, 16384> chunk{};
  std::size_t end = received_.find('\0');
  while (end == std::string::npos) {
    const bool ended = has_ended();
    if (!wait_for_event(channel_.get(), ended ? 0 : watch_interval)) {
      if (ended) return std::nullopt;
      enforce_limits();
      if (monotonic_seconds() > last_moment) throw NoAnswer();
      continue;
    }
    const ssize_t count = ::recv(channel_.get(), chunk.data(), chunk.size(), 0);
    if (count <= 0) return std::nullopt;
    const std::size_t searched = received_.size();
    received_.append(chunk.data(), static_cast<std::size_t>(count));
    if (received_.size() > max_output_bytes) fail("flooded its channel and was stopped");
    end = received_.find('\0', searched);
  }
  if (monotonic_seconds() > launch_.deadline) enforce_limits();
  std::string message = received_.substr(0, end);
  received_.erase(0, end + 1);
  return message;
}

void Process::suspend() const { ::kill(-pid_, SIGSTOP); }

void Process::resume() const { ::kill(-pid_, SIGCONT); }

Captured capture(std::vector<std::string> command, const Path& working_directory) {
  Process process({std::move(command), working_directory});
  process.wait();
  return {process.exit_status(), read_file(process.output_file()), read_file(process.error_file())};
}

}  // namespace perfband
