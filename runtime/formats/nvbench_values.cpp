#include "formats/nvbench_values.hpp"

#include <array>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "formats/reading.hpp"

namespace perfband {
namespace {

std::string tag_for_prose(const std::string& name) {
  static const std::map<std::string, std::string> tags{
      {"Number of Samples (Cold)", "nv/cold/sample_size"},
      {"Average CPU Time (Cold)", "nv/cold/time/cpu/mean"},
      {"CPU Relative Standard Deviation (Cold)", "nv/cold/time/cpu/stdev/relative"},
      {"Average GPU Time (Cold)", "nv/cold/time/gpu/mean"},
      {"GPU Relative Standard Deviation (Cold)", "nv/cold/time/gpu/stdev/relative"},
      {"Element Throughput", "nv/cold/bw/item_rate"},
      {"Average Global Memory Throughput", "nv/cold/bw/global/bytes_per_second"},
      {"Percent Peak Global Memory Throughput", "nv/cold/bw/global/utilization"},
      {"Average GPU Time (Batch)", "nv/batch/time/gpu/mean"},
      {"Number of Samples (Batch)", "nv/batch/sample_size"}};
  const auto found = tags.find(name);
  return found == tags.end() ? name : found->second;
}

std::string with_prefix(double value, double step, std::string_view unit) {
  static constexpr std::array decimal{"", "k", "M", "G", "T", "P"};
  static constexpr std::array binary{"", "Ki", "Mi", "Gi", "Ti", "Pi"};
  std::size_t power = 0;
  for (; std::abs(value) >= step && power + 1 < decimal.size(); ++power) value /= step;
  const char* prefix = (step == 1024 ? binary : decimal)[power];
  return std::string(trim(fmt::format("{} {}{}", format_number(value), prefix, unit)));
}

bool is_numeric_field(const Node& field) {
  const std::string type = field.text_at("type");
  if (!type.empty()) return type == "int64" || type == "float64";
  const auto value = field.find("value");
  return !value || !value->json().is_string() || parse_number(value->text());
}

}  // namespace

NamedNodes nvbench_list(const Node& holder, const std::string& key) {
  const auto list = holder.find(key);
  if (!list) return {};
  if (list->json().is_object()) return list->members_as_written();
  NamedNodes entries;
  for (const Node& item : list->items()) entries.emplace_back(item.text_at("name"), item);
  return entries;
}

double nvbench_number(const Node& field, const std::string& what) {
  const auto value = field.find("value");
  if (!value) return NAN;
  if (value->json().is_number()) return value->number();
  const auto number = value->json().is_string() ? parse_number(trim(value->text())) : std::nullopt;
  if (!number) {
    value->fail(fmt::format("{}: {} is not a number", what, to_text(value->json()).substr(0, 60)));
  }
  return *number;
}

Summary::Summary(const std::string& name, const Node& node) : node_(node) {
  const bool tagged = node.find("tag").has_value();
  // The earliest files, which also give percentages out of 100.
  const bool listed = !tagged && node.json().contains("values");
  const NamedNodes fields =
      tagged || listed ? nvbench_list(node, tagged ? "data" : "values") : node.members();
  fields_.insert(fields.begin(), fields.end());
  tag_ = tagged ? node["tag"].text() : tag_for_prose(name);
  label_ = tagged ? name : text("short_name");
  if (label_.empty()) label_ = name.empty() ? tag_ : name;
  hint_ = tagged ? node.text_at("hint") : text("hint");
  const auto hide = node.find("hide");
  hidden_ = hide ? hide->json() != false : fields_.count("hide") > 0;

  const auto value = fields_.find("value");
  if (value == fields_.end() || !is_numeric_field(value->second)) return;
  value_ = number("value") / (listed && hint_ == "percentage" ? 100 : 1);
}

std::string Summary::display() const {
  if (!value_) {
    const auto field = fields_.find("value");
    const auto value = field == fields_.end() ? std::nullopt : field->second.find("value");
    return value ? scalar_text(*value) : "";
  }
  if (!std::isfinite(*value_)) return "-";
  if (hint_ == "duration") return format_quantity(*value_, "s");
  if (hint_ == "percentage") return fmt::format("{:.2f}%", *value_ * 100);
  if (hint_ == "bytes") return with_prefix(*value_, 1024, "B");
  if (hint_ == "byte_rate") return with_prefix(*value_, 1000, "B/s");
  if (hint_ == "item_rate") return with_prefix(*value_, 1000, "");
  if (hint_ == "frequency") return with_prefix(*value_, 1000, "Hz");
  return format_number(*value_);
}

double Summary::number(const std::string& field) const {
  const auto found = fields_.find(field);
  if (found == fields_.end()) return NAN;
  const std::string type = found->second.text_at("type");
  if (!type.empty() && !is_numeric_field(found->second)) {
    fail(field, fmt::format("must have a numeric type, but has the type '{}'", type));
  }
  return nvbench_number(found->second, fmt::format("summary '{}', field '{}'", tag_, field));
}

std::size_t Summary::count(const std::string& field) const {
  const double value = number(field);
  if (!(value >= 0 && value < 1e15) || value != std::floor(value)) {
    fail(field, "must be a whole number of 0 or more");
  }
  const std::string type = fields_.at(field).text_at("type");
  if (type == "float64") fail(field, "must have the type 'int64', but has the type 'float64'");
  return static_cast<std::size_t>(value);
}

std::string Summary::text(const std::string& field) const {
  const auto found = fields_.find(field);
  if (found == fields_.end()) return "";
  const std::string type = found->second.text_at("type");
  const auto value = found->second.find("value");
  if ((!type.empty() && type != "string") || (value && !value->json().is_string())) {
    fail(field, "must have the type 'string' and hold one");
  }
  return value ? value->text() : "";
}

void Summary::fail(const std::string& field, const std::string& problem) const {
  const auto found = fields_.find(field);
  (found == fields_.end() ? node_ : found->second)
      .fail(fmt::format("summary '{}', field '{}': {}", tag_, field, problem));
}

}  // namespace perfband
