#include "partner/bundle.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"

namespace perfband {
namespace {

Action define_bundle(Arguments& arguments) {
  arguments.hide_command();
  const auto& build = arguments.required("BUILD", "A build folder");
  const auto& bundle = arguments.required("BUNDLE", "The folder to fill");
  const auto& config = arguments.optional("--config", "For multi-config builds");
  const auto& excluded = arguments.list("--exclude", "A pattern for libraries to leave out");
  const auto& emulator = arguments.flag("--keep-emulator", "The bundle's machine needs it too");
  return [&] {
    for (const auto& line :
         bundle_tests(TestTree::open(build, config), bundle, {excluded, emulator})) {
      fmt::print("-- {}\n", line);
    }
    return exit_status::passed;
  };
}

const Command bundle_command("copy-tests", "A step of installing the component perf-bundle",
                             define_bundle);

}  // namespace
}  // namespace perfband
