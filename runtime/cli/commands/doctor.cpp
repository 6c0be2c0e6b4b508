#include <cmath>
#include <cstdio>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "measure/profile.hpp"
#include "measure/reservation.hpp"
#include "measure/steadiness.hpp"
#include "os/process.hpp"
#include "report/terminal.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

TableRow profile_row(const char* kind, const std::string& profile, const Path& baselines) {
  const std::size_t files = list_baseline_tests(baselines, profile).size();
  return {kind, profile, fmt::format("{} in {}", count_of(files, "baseline"), baselines.string())};
}

TableRow static_profile_row(const Path& baselines) {
  try {
    const std::string version = capture({"nvcc", "--version"}).output;
    const std::string release = version.substr(std::min(version.find(", V"), version.size()));
    return profile_row("static", static_profile(replace_all(release, ", V", "nvcc ")), baselines);
  } catch (const RunFailure&) {
    return {"static", "-", "nvcc is not on PATH"};
  }
}

void describe_machine(const Path& baselines) {
  std::vector<TableRow> rows{profile_row("host", host_profile(), baselines)};
  std::vector<std::string> state;
  try {
    const GpuProbe probe = probe_gpu();
    rows.push_back(probe.gpu ? profile_row("gpu", gpu_profile(*probe.gpu), baselines)
                             : TableRow{"gpu", "-", probe.absence});
    if (probe.gpu) state = describe_gpu_state(*probe.gpu);
  } catch (const RunFailure& failure) {
    rows.push_back({"gpu", "-", failure.what()});
  }
  rows.push_back(static_profile_row(baselines));
  fmt::print("Profiles\n{}", aligned_table(rows, "lll"));
  if (!state.empty()) fmt::print("\nGPU\n{}", printable_lines(join(state, "\n"), "  "));
}

void describe_steadiness(double seconds) {
  fmt::print("\nHost steadiness over {}\n", format_duration_setting(seconds));
  std::fflush(stdout);
  const Reservation reservation(TestKind::host);
  const auto whole_percent = [](double fraction) {
    return format_percent(std::max(1.0, std::ceil(fraction * 100)) / 100);
  };
  std::vector<TableRow> rows{{"workload", "swing", "tightest band alone", "with a base"}};
  for (const auto& [workload, found] : measure_steadiness(seconds)) {
    rows.push_back({workload, whole_percent(found.swing), whole_percent(found.band_alone),
                    whole_percent(found.band_paired)});
  }
  fmt::print(
      "{}These are estimates from one process. An update warns of each of your own cases that is\n"
      "noisier than its band, and `perfband against main` tests with a base.\n",
      aligned_table(rows, "lrrr"));
}

const Command doctor_command(
    "doctor", "Show this machine's profiles, its steadiness and the tightest band it can hold",
    [](Arguments& arguments) -> Action {
      auto& baselines = arguments.optional("--baselines", "The baseline folder", "baselines");
      auto& time = arguments.optional("--time", "How long to watch the machine", "8s");
      return [&] {
        const double seconds = parse_duration(time);
        describe_machine(baselines);
        describe_steadiness(seconds);
        return exit_status::passed;
      };
    });

}  // namespace
}  // namespace perfband
