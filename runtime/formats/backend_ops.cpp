#include "formats/backend_ops.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

constexpr std::size_t most_operations = 200'000;
constexpr std::string_view sql_row_start = "INSERT INTO test_backend_ops (";

// What lies between `before` and the next `after`, or the end.
std::string_view text_between(std::string_view text, std::string_view before,
                              std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return trim(text.substr(0, text.find(after)));
}

class BackendOpsReader {
 public:
  explicit BackendOpsReader(const std::string& file) : file_(file) {}

  void add(std::string_view line) {
    ++line_;
    if (starts_with(line, sql_row_start)) return add_sql_row(line);
    if (starts_with(line, "Testing ")) is_finished_ = false;
    if (ends_with(line, " backends passed")) is_finished_ = true;
    // "Backend 1/2: CUDA0", which was once "Backend 1/2 (CUDA0)".
    if (starts_with(line, "Backend ") && contains(line.substr(0, line.find(':')), "/")) {
      backend_ =
          contains(line, ": ") ? text_between(line, ": ", "\n") : text_between(line, "(", ")");
      device_.clear();
    }
    if (starts_with(line, "Device description: ")) device_ = text_between(line, ": ", "\n");
    if (starts_with(line, "failed to allocate")) ++unallocated_;
    const std::size_t end = line.find("):");
    if (end == std::string_view::npos || line.find_first_of(" (") != line.find('(')) return;
    const std::string_view name = line.substr(0, end + 1);
    const std::string_view rest = trim(line.substr(end + 2));
    if (contains(rest, " us/run")) {
      add_time(name, text_between(rest, " runs - ", "us/run"), 0.01);
    } else if (rest == "not supported") {
      add_unsupported(name);
    } else if (contains(rest, "OK") || contains(rest, "FAIL") || contains(rest, "SUPPORTED")) {
      refuse_other_mode();
    }
  }

  Measurement finish() {
    if (!is_finished_) {
      throw Error("{}:{}: is unfinished: it stops before the count of back ends", file_, line_);
    }
    // With no card it skips the CPU too, and calls that a pass.
    if (backends_.empty() && unallocated_ == 0) {
      Case nothing = failed_case("all", "no back end ran an operation; check -b and -o");
      nothing.status = Status::skipped;
      return {{nothing}, {}, {}};
    }
    const bool on_cpu = std::all_of(backends_.begin(), backends_.end(), is_cpu_backend);
    if (!on_cpu) leave_out_blas();
    number_repeats(cases_);
    if (backends_.size() > 1) {
      for (ReadCase& item : cases_) item.result.name = item.longer_name;
    }
    Measurement measurement{uniquely_named(std::move(cases_)), {}, {}};
    name_devices(measurement, devices_);
    if (on_cpu && !backends_.empty()) {
      mark_cpu_run(measurement, "its back end is " + *backends_.begin());
    }
    if (unallocated_ > 0) {
      measurement.notes.push_back(count_of(unallocated_, "operation") +
                                  " did not fit in the device's memory, and gave no case");
    }
    return measurement;
  }

 private:
  static bool is_cpu_backend(const std::string& name) { return name == "CPU" || name == "BLAS"; }

  [[noreturn]] void refuse_other_mode() const {
    throw Error("{}:{}: holds no times; run `test-backend-ops perf`", file_, line_);
  }

  // It runs unasked beside a card, and its times are the host's.
  void leave_out_blas() {
    backends_.erase("BLAS");
    const auto is_its = [](const ReadCase& item) { return starts_with(item.longer_name, "BLAS/"); };
    cases_.erase(std::remove_if(cases_.begin(), cases_.end(), is_its), cases_.end());
  }

  void add_case(Case result) {
    if (cases_.size() == most_operations) {
      throw Error("{}:{}: is past the limit of {} operations; choose some with -o", file_, line_,
                  most_operations);
    }
    backends_.insert(backend_);
    if (!is_cpu_backend(backend_)) devices_.insert(device_);
    std::string longer_name = backend_ + "/" + result.name;
    cases_.push_back(
        {std::move(result), fmt::format("{}:{}", file_, line_), std::move(longer_name)});
  }

  void add_time(std::string_view name, std::string_view microseconds, double last_digit) {
    Case result;
    result.name = name;
    set_reported_time(result, parse_number(microseconds).value_or(NAN) * 1e-6, "mean");
    result.last_digit = last_digit * 1e-6;
    add_case(std::move(result));
  }

  void add_unsupported(std::string_view name) {
    Case result = failed_case(std::string(name), backend_ + " does not support it");
    result.status = Status::skipped;
    add_case(std::move(result));
  }

  // It quotes every value, and escapes nothing.
  void add_sql_row(std::string_view line) {
    const auto keys = split(text_between(line, sql_row_start, ")"), ',');
    const auto values =
        split_lines(replace_all(text_between(line, ") VALUES ('", "');"), "', '", "\n") + "\n");
    if (keys.size() != values.size() || !ends_with(line, "');")) {
      throw Error("{}:{}: is unfinished, or has other output in it", file_, line_);
    }
    Facts row;
    for (std::size_t index = 0; index < keys.size(); ++index) {
      row[std::string(trim(keys[index]))] = values[index];
    }
    if (row["test_mode"] != "perf") refuse_other_mode();
    backend_ = row["backend_name"];
    device_ = row["device_description"];
    const std::string name = row["op_name"] + "(" + row["op_params"] + ")";
    if (row["supported"] == "0") return add_unsupported(name);
    add_time(name, row["time_us"], 1e-6);
  }

  const std::string& file_;
  std::size_t line_ = 0;
  std::string backend_;
  std::string device_;
  std::set<std::string> backends_;
  std::set<std::string> devices_;
  std::vector<ReadCase> cases_;
  std::size_t unallocated_ = 0;
  bool is_finished_ = true;  // SQL has no last line.
};

bool is_backend_ops_csv(std::string_view head) {
  return contains(head, R"("op_name","op_params")");
}

}  // namespace

// A back end's log lines may come first.
bool is_backend_ops(Source& source) {
  const std::string_view head = source.other_text().substr(0, head_bytes);
  return (contains(head, "Testing ") && contains(head, "\nBackend 1/")) ||
         contains(head, "CREATE TABLE IF NOT EXISTS test_backend_ops") || is_backend_ops_csv(head);
}

Measurement read_backend_ops(Source& source) {
  if (!is_backend_ops(source)) {
    throw Error("{}: is not what `test-backend-ops perf` prints", source.name());
  }
  std::string_view rest = json_content(source.other_text());
  if (is_backend_ops_csv(rest.substr(0, head_bytes))) {
    throw Error("{}: test-backend-ops puts no times in its CSV; remove --output csv",
                source.name());
  }
  BackendOpsReader reader(source.name());
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    reader.add(trim(line));
  }
  return reader.finish();
}

}  // namespace perfband
