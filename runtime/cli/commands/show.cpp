#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/commands/read_options.hpp"
#include "formats/formats.hpp"
#include "kernels/kernels.hpp"
#include "report/case_listing.hpp"
#include "report/terminal.hpp"

namespace perfband {
namespace {

void print_cases(const std::string& file, std::string_view format, const Measurement& measurement,
                 bool as_json) {
  if (as_json) return fmt::print("{}", case_listing_json(measurement, format));
  const std::string device = fact(measurement.context, "device");
  const std::string heading =
      fmt::format("{}: {} ({}){}{}", file, count_of(measurement.cases.size(), "case"), format,
                  device.empty() ? "" : " on ", device);
  fmt::print("{}\n{}", printable(heading), case_listing(measurement));
}

Action define_show(Arguments& arguments) {
  const auto& file =
      arguments.required("file", "A result file or pipe (- for stdin), or a CUDA binary");
  const auto& as_json = arguments.flag("--json", "Print JSON, with times in seconds");
  return [&, reading = ReadArguments(arguments)] {
    if (is_binary_with_code(file)) {
      print_cases(file, "kernels", read_kernels(file), as_json);
    } else {
      const ResultFile results = read_any_format(file, reading.options());
      print_cases(results.name, results.format, results.measurement, as_json);
    }
    return exit_status::passed;
  };
}

const Command show_command("show", "List the cases in a result file, or the kernels in a binary",
                           define_show);

}  // namespace
}  // namespace perfband
