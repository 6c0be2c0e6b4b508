#include "formats/triton.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <sstream>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "formats/csv.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"
#include "formats/triton_label.hpp"

namespace perfband {
namespace {

constexpr std::uintmax_t max_csv_bytes = 64 * mebibyte;
constexpr const char* unit_advice =
    "does not say its unit or which way is better; give CSV_UNIT or --csv-unit a time such as ms, "
    "or a unit and a direction such as TFLOP/s:higher";

std::optional<double> number_with_comma(const std::string& cell) {
  if (!contains(cell, ",") || contains(cell, ".")) return std::nullopt;
  return parse_number(replace_all(cell, ",", "."));
}

bool could_be_thousands(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  return comma + 4 == cell.size() && comma <= 3 && cell[0] != '0';
}

// One file: a row for each input, and a column for each provider.
class TritonTable {
 public:
  TritonTable(std::string_view text, std::string name, const std::vector<std::string>& inputs)
      : name_(std::move(name)), table_(parse_csv(text, name_)) {
    const CsvRow& header = table_.rows.front();
    for (std::size_t column = 0; column < header.cells.size(); ++column) {
      const std::string& heading = header.cells[column];
      // pandas may put its row numbers first.
      if (heading.empty() && column == 0) continue;
      if (heading.empty()) throw Error("{}: column {} has no heading", place(header), column + 1);
      const bool is_input = std::count(inputs.begin(), inputs.end(), heading) > 0;
      (is_input ? inputs_ : providers_).push_back(column);
    }
    if (inputs_.empty() || providers_.empty()) {
      throw Error(
          "{}: does not say which columns are inputs; name some but not all of {} with CSV_INPUTS "
          "or --csv-inputs",
          place(header), join(header.cells, ", "));
    }
    settle_decimal_mark();
    for (const std::size_t column : providers_) provider_names_.push_back(headings()[column]);
    // Triton adds this column itself, with no label.
    const bool has_diff = provider_names_.size() > 1 && provider_names_.back() == "Diff";
    if (has_diff) provider_names_.pop_back();
    for (const std::string& label : take_shared_labels(provider_names_)) {
      if (!own_unit_) own_unit_ = unit_in_label(label);
    }
    if (has_diff) provider_names_.emplace_back("Diff");
  }

  [[nodiscard]] const std::vector<std::string>& headings() const { return table_.rows[0].cells; }

  /// `plot` goes between the provider and the inputs, if it is not empty.
  void add_cases(const std::string& plot, const std::optional<PlotUnit>& stated,
                 std::vector<ReadCase>& cases) const {
    const std::optional<PlotUnit>& own = own_unit_;
    const PlotUnit unit = agreed_unit(own, stated);
    // A spreadsheet drops the zeros at a number's end, so the longest shows what was written.
    double digit = 1;
    for (const std::size_t column : providers_) {
      for (auto row = table_.rows.begin() + 1; row != table_.rows.end(); ++row) {
        const double value = value_at(*row, column);
        if (std::isfinite(value)) digit = std::min(digit, last_digit_of(value));
      }
    }
    for (std::size_t index = 0; index < providers_.size(); ++index) {
      const std::size_t column = providers_[index];
      const std::string& heading = headings()[column];
      const std::string& provider = provider_names_[index];
      for (auto row = table_.rows.begin() + 1; row != table_.rows.end(); ++row) {
        const std::string rest = (plot.empty() ? "/" : "/" + plot + "/") + settings_of(*row);
        Case item = case_of_value(provider + rest, value_at(*row, column), unit.unit);
        item.better = unit.better;
        item.last_digit = case_of_value("", digit, unit.unit).median.value_or(0);
        if (provider != heading) item.former_name = heading + rest;
        if (own && own->better) item.method["input"] = "a plot of " + own->unit;
        if (item.median == 0.0 && item.unit == "s") {
          item = failed_case(item.name, "its time is written as 0; raise save_precision");
        }
        cases.push_back({std::move(item), place(*row), ""});
      }
    }
  }

 private:
  [[nodiscard]] std::string place(const CsvRow& row) const {
    return fmt::format("{}:{}", name_, row.line);
  }

  // Some scripts have a wrong ylabel, so neither overrules the other. Two rates need not be spelled
  // alike, since both are better when higher.
  [[nodiscard]] PlotUnit agreed_unit(const std::optional<PlotUnit>& own,
                                     const std::optional<PlotUnit>& stated) const {
    if (!own && !stated) throw Error("{}: {}", name_, unit_advice);
    if (!own || !stated) return own ? *own : *stated;
    const Case labelled = case_of_value("", 1, own->unit);
    const Case given = case_of_value("", 1, stated->unit);
    const bool agree = labelled.unit == "s"
                           ? given.unit == "s" && same_number(labelled.median, given.median)
                           : stated->better == Better::higher;
    if (agree) return *stated;
    throw Error(
        "{}: its headings say {}, but CSV_UNIT or --csv-unit says {}{}; remove that to use each "
        "plot's own unit, or correct the plot's ylabel",
        place(table_.rows[0]), own->unit, stated->unit,
        stated->better ? std::string(":") + name_of(*stated->better) : "");
  }

  // Spreadsheets that write decimal commas separate with semicolons, or else quote the numbers.
  void settle_decimal_mark() {
    bool has_point = false;
    bool is_plain = table_.separator == ';';
    std::string example;
    for (auto row = table_.rows.begin() + 1; row != table_.rows.end(); ++row) {
      for (const std::size_t column : providers_) {
        const std::string& cell = row->cells[column];
        has_point = has_point || contains(cell, ".");
        if (!number_with_comma(cell)) continue;
        is_plain = is_plain || !could_be_thousands(cell);
        if (example.empty()) example = fmt::format("{}: the comma in '{}'", place(*row), cell);
      }
    }
    has_decimal_commas_ = is_plain && !has_point;
    if (has_decimal_commas_ || example.empty()) return;
    throw Error(
        "{} could be a decimal mark or a thousands separator; use a point for decimals and no "
        "separators",
        example);
  }

  [[nodiscard]] std::optional<double> number_in(const std::string& cell) const {
    const auto with_comma = has_decimal_commas_ ? number_with_comma(cell) : std::nullopt;
    return with_comma ? with_comma : parse_number(cell);
  }

  // pandas leaves the cell of a NaN empty.
  [[nodiscard]] double value_at(const CsvRow& row, std::size_t column) const {
    const std::string& cell = row.cells[column];
    if (const auto number = cell.empty() ? std::optional<double>(NAN) : number_in(cell)) {
      return *number;
    }
    throw Error(
        "{}: '{}' under {} is not a plain number; if that column is an input, add it to CSV_INPUTS "
        "or --csv-inputs",
        place(row), cell.substr(0, 60), headings()[column]);
  }

  // Triton writes 384.000000 and True where a spreadsheet writes 384 and TRUE.
  [[nodiscard]] std::string input_text(const std::string& cell) const {
    for (const char* word : {"True", "False"}) {
      if (equal_ignoring_case(cell, word)) return word;
    }
    const auto number = number_in(cell);
    return number && std::abs(*number) < 1e15 ? fmt::format("{}", *number) : cell;
  }

  [[nodiscard]] std::string settings_of(const CsvRow& row) const {
    std::vector<std::string> settings;
    settings.reserve(inputs_.size());
    for (const std::size_t column : inputs_) {
      settings.push_back(headings()[column] + "=" + input_text(row.cells[column]));
    }
    return join(settings, " ");
  }

  std::string name_;
  CsvTable table_;
  std::vector<std::size_t> inputs_;
  std::vector<std::size_t> providers_;
  bool has_decimal_commas_ = false;
  std::vector<std::string> provider_names_;
  std::optional<PlotUnit> own_unit_;
};

std::optional<PlotUnit> stated_unit(const Source& source) {
  const std::string& text = source.options().csv_unit;
  if (text.empty()) return std::nullopt;
  const std::size_t colon = text.rfind(':');
  const std::string unit(trim(std::string_view(text).substr(0, colon)));
  const std::string base_unit = case_of_value("", 1, unit).unit;
  if (unit.empty() || (colon == std::string::npos && base_unit != "s")) {
    throw Error("{}: {}", source.name(), unit_advice);
  }
  if (colon == std::string::npos) return PlotUnit{unit, std::nullopt};
  return PlotUnit{unit, parse_direction(text.substr(colon + 1), base_unit)};
}

// They are Python's argument names, so a comma or a space only parts them.
std::vector<std::string> stated_inputs(const Source& source) {
  std::istringstream words(replace_all(join(source.options().csv_inputs, " "), ",", " "));
  return {std::istream_iterator<std::string>(words), {}};
}

std::set<Path> csv_files_in(const Source& source) {
  std::set<Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(source.file())) {
    if (entry.path().extension() == ".csv") files.insert(entry.path());
  }
  if (files.empty()) {
    throw Error("{}: is a folder with no CSV file of Triton's; name a result file", source.name());
  }
  return files;
}

}  // namespace

// Two rows of equal length, of which the second ends in a number, are no log lines before JSON.
bool is_triton(Source& source) {
  if (std::error_code absent; std::filesystem::is_directory(source.file(), absent)) return true;
  const std::string_view text = source.other_text();
  if (text.empty()) return false;
  if (source.file().extension() == ".csv" || !source.options().csv_unit.empty()) return true;
  try {
    const std::size_t second_end = text.find('\n', text.find('\n') + 1);
    const auto rows =
        parse_csv(text.substr(0, std::min<std::size_t>(second_end, mebibyte)), "").rows;
    return rows.size() > 1 && rows[1].cells.size() > 1 &&
           parse_number(replace_all(rows[1].cells.back(), ",", "."));
  } catch (const Error&) {
    return false;
  }
}

Measurement read_triton(Source& source) {
  const bool is_folder = std::filesystem::is_directory(source.file());
  const std::set<Path> files = is_folder ? csv_files_in(source) : std::set<Path>();
  const auto stated = stated_unit(source);
  const std::vector<std::string> inputs = stated_inputs(source);
  std::set<std::string> unseen(inputs.begin(), inputs.end());
  std::vector<ReadCase> cases;
  const auto add = [&](const TritonTable& table, const std::string& plot) {
    for (const auto& heading : table.headings()) unseen.erase(heading);
    table.add_cases(plot, stated, cases);
  };
  if (!is_folder) add({source.other_text(), source.name(), inputs}, "");
  for (const Path& file : files) {
    add({read_file(file, max_csv_bytes), file.filename(), inputs}, file.stem());
  }
  if (!unseen.empty()) {
    throw Error("{}: has no column '{}'; correct CSV_INPUTS or --csv-inputs", source.name(),
                *unseen.begin());
  }
  return {uniquely_named(std::move(cases)), {}, {}};
}

}  // namespace perfband
