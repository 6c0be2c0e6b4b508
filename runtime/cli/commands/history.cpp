#include "review/history.hpp"
#include "cli/commands/reviewing.hpp"
#include "report/json_output.hpp"

namespace perfband {
namespace {

Action define_history(Arguments& arguments) {
  const auto& test = arguments.required("TEST", "The test's name");
  const auto& name = arguments.optional("CASE", "A case or a family; all if left out");
  const auto& profiles = arguments.list("--profile", "Only this profile; may be repeated");
  const auto& named = arguments.optional("--baselines", "The baseline folder, if not 'baselines'");
  const auto& json = arguments.flag("--json", "Print JSON");
  return [&] {
    const History history = baseline_history(find_baseline_folder(named), test, name, profiles);
    fmt::print("{}", json ? json_history(history) : history_table(history));
    return exit_status::passed;
  };
}

const Command history_command("history", "Follow a case's baseline through git", define_history);

}  // namespace
}  // namespace perfband
