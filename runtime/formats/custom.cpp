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
  Case result = case_of_value(scalar_text(row["name"]), custom_value(row), row.text_at("unit"));
  result.better = custom_direction(row, result.unit);
  std::string longer_name = fmt::format("{} ({})", result.name, result.unit);
  return {std::move(result), row, std::move(longer_name)};
}

}  // namespace

bool is_custom(Source& source) { return source.json().is_array() && !source.json().empty(); }

Measurement read_custom(Source& source) {
  std::vector<ReadCase> cases;
  for (const Node& row : source.root().items()) cases.push_back(custom_case(row));
  return {uniquely_named(std::move(cases)), {}, {}};
}

}  // namespace perfband
