#include "ci/workspace.hpp"

#include <cstdio>
#include <cstring>

#include "base/error.hpp"
#include "os/environment.hpp"
#include "os/process.hpp"
#include "os/supervision.hpp"

namespace perfband {

void Workspace::clear(const std::vector<Path>& parts) const {
  write_file_atomically(root / ".gitignore", "*\n");
  for (const Path& part : parts) std::filesystem::remove_all(part);
}

int run_recording_failure(const Path& step_folder, const std::function<int()>& step) {
  try {
    return step();
  } catch (const Interrupted&) {
    // A benchmark that went on would disturb the machine's next job.
    end_descendants();
    write_file_atomically(failure_file(step_folder), "it was cancelled; run it again");
    throw;
  } catch (const std::runtime_error& error) {
    write_file_atomically(failure_file(step_folder), error.what());
    throw;
  }
}

std::string current_attempt() {
  const std::string attempt = environment("PERF_ATTEMPT");
  if (attempt.find_first_not_of("0123456789") != std::string::npos) {
    throw Error("PERF_ATTEMPT is '{}'; give a whole number that grows with each re-run", attempt);
  }
  return attempt.empty() ? "1" : attempt;
}

int run_in_log(std::vector<std::string> command, const Path& folder) {
  std::fflush(stdout);
  Launch launch{std::move(command), folder};
  launch.show_output = true;
  Process process(launch);
  process.wait();
  return process.exit_status();
}

void require_in_log(const std::string& what, std::vector<std::string> command, const Path& folder) {
  if (const int status = run_in_log(std::move(command), folder)) {
    throw Error("{} failed with status {}; the job's log has the cause", what, status);
  }
}

bool is_older_version(const std::string& version, const std::string& other) {
  return ::strverscmp(version.c_str(), other.c_str()) < 0;
}

}  // namespace perfband
