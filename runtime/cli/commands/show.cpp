#include <cstdio>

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

void print_cases(const std::string& file, std::string_view format, const ListedCases& cases,
                 bool as_json) {
  if (!as_json) {
    const std::string device = fact(cases.heading.context, "device");
    fmt::print("{}\n", printable(fmt::format("{}: {} ({}){}{}", file, count_of(cases.size, "case"),
                                             format, device.empty() ? "" : " on ", device)));
  }
  // fmt::print would copy the text, which for a large library is tens of megabytes.
  const std::string text = as_json ? case_listing_json(cases, format) : case_listing(cases);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size())
    throw Error("cannot write to standard output");
}

Action define_show(Arguments& arguments) {
  const auto& file = arguments.required(
      "file", "A result file or pipe (- for stdin), a binary or a folder of kernels");
  const auto& as_json = arguments.flag("--json", "Print JSON, with times in seconds");
  return [&, reading = ReadArguments(arguments)] {
    if (is_binary_with_code(file)) {
      const KernelCases kernels = read_kernels(file);
      const auto at = [&](std::size_t index) { return kernels.at(index); };
      print_cases(file, "kernels", {kernels.heading(), kernels.size(), at}, as_json);
    } else {
      const ResultFile results = read_any_format(file, reading.options());
      print_cases(results.name, results.format, listed_cases(results.measurement), as_json);
    }
    return exit_status::passed;
  };
}

const Command show_command("show", "List the cases in a result file, or the kernels in a binary",
                           define_show);

}  // namespace
}  // namespace perfband
