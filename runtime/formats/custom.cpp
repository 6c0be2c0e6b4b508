#include "formats/custom.hpp"

#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

double custom_value(const Node& row) {
  const auto value = row.find("value");
  if (!value && !row.json().contains("value")) row.fail("needs a \"value\"");
  if (!value) return NAN;
  if (!value->json().is_string()) return value->number();
  if (const auto number = parse_number(trim(value->text()))) return *number;
  const Quantity quantity = value->parse(parse_quantity);
  if (!quantity.unit.empty()) value->fail("must be a number alone; its unit goes in \"unit\"");
  return quantity.value;
}

std::optional<Better> custom_direction(const Node& row, const std::string& unit) {
  const auto word = row.find("better");
  if (!word) return std::nullopt;
  return word->parse([&](const std::string& text) { return parse_direction(text, unit); });
}

ReadCase custom_case(const Node& row) {
  const double value = custom_value(row);
  Case result = case_of_value(scalar_text(row["name"]), value, row.text_at("unit"));
  // Any other value may be an exact count.
  if (result.unit == "s" && result.median > 0) {
    result.last_digit = last_digit_of(value) * *result.median / value;
  }
  set_fact(result.method, "input", {placement_of(loose_text(row.json(), "device"))});
  result.better = custom_direction(row, result.unit);
  std::string longer_name = fmt::format("{} ({})", result.name, result.unit);
  return {std::move(result), row, std::move(longer_name)};
}

}  // namespace

bool is_custom(Source& source) { return source.json().is_array() && !source.json().empty(); }

Measurement read_custom(Source& source) {
  std::vector<ReadCase> cases;
  std::set<std::string> devices;
  for (const Node& row : source.root().items()) {
    cases.push_back(custom_case(row));
    devices.insert(loose_text(row.json(), "device"));
  }
  Measurement measurement{uniquely_named(std::move(cases)), {}, {}};
  name_devices(measurement, devices);
  return measurement;
}

}  // namespace perfband
