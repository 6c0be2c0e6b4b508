#include "base/quantity.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace perfband {
namespace {

using TimeUnit = std::pair<std::string_view, double>;
constexpr std::array<TimeUnit, 4> written_units{
    {{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}}};
constexpr std::array<TimeUnit, 12> other_spellings{{{"\u00b5s", 1e-6},
                                                    {"\u03bcs", 1e-6},
                                                    {"sec", 1},
                                                    {"second", 1},
                                                    {"msec", 1e-3},
                                                    {"millisecond", 1e-3},
                                                    {"usec", 1e-6},
                                                    {"\u00b5sec", 1e-6},
                                                    {"\u03bcsec", 1e-6},
                                                    {"microsecond", 1e-6},
                                                    {"nsec", 1e-9},
                                                    {"nanosecond", 1e-9}}};

// The number that `text` starts with, and what follows it.
std::pair<double, std::string> split_number(std::string_view text, std::string_view example) {
  std::string plain(text);
  for (const char* space : {"\u00a0", "\u202f", "\u2009"}) plain = replace_all(plain, space, " ");
  std::string_view rest = trim(plain);
  if (starts_with(rest, "+")) rest.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error != std::errc() || !std::isfinite(value)) {
    throw Error("'{}' does not start with a finite number; write it like {}", text, example);
  }
  rest = trim(rest.substr(static_cast<std::size_t>(end - rest.data())));
  if (starts_with(rest, ",")) {
    throw Error(
        "the comma in '{}' could be a decimal mark or a thousands separator; use a point for "
        "decimals and no separators, like {}",
        text, example);
  }
  if (rest.find_first_of(".0123456789") == 0) {
    throw Error("'{}' holds more than one number; write it with no separators, like {}", text,
                example);
  }
  return {value, std::string(rest)};
}

// Rounding can take the largest doubles out of range.
double four_digits(double value) {
  return parse_number(fmt::format("{:.3e}", value)).value_or(value);
}

std::string padded_four_digits(double value) {
  const double size = std::abs(four_digits(value));
  if (size == 0) return "0";
  if (size < 1e-3 || size >= 1e6) return fmt::format("{:.3e}", value);
  const int decimals = 3 - static_cast<int>(std::floor(std::log10(size) + 1e-9));
  return fmt::format("{:.{}f}", four_digits(value), decimals > 0 ? decimals : 0);
}

TimeUnit unit_for(double seconds) {
  for (const auto& unit : written_units) {
    if (std::abs(seconds) >= unit.second * (1 - 1e-12)) return unit;
  }
  return written_units.back();
}

}  // namespace

std::optional<double> seconds_per(std::string_view unit) {
  for (const auto& [name, seconds] : written_units) {
    if (equal_ignoring_case(unit, name)) return seconds;
  }
  for (const auto& [name, seconds] : other_spellings) {
    if (equal_ignoring_case(unit, name)) return seconds;
    if (equal_ignoring_case(unit, std::string(name) + "s")) return seconds;
  }
  return std::nullopt;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

Quantity parse_quantity(std::string_view text) {
  auto [value, unit] = split_number(text, "'6.2 us'");
  if (const auto scale = seconds_per(unit)) return {value * *scale, "s"};
  return {value, std::move(unit)};
}

double parse_duration(std::string_view text) {
  const Quantity quantity = parse_quantity(text);
  if (quantity.unit.empty() && quantity.value == 0) return 0;
  if (quantity.unit != "s") throw Error("'{}' needs a time unit: ns, us, ms or s", text);
  if (quantity.value < 0) throw Error("'{}' is negative; write a time of 0 or more", text);
  return quantity.value;
}

double parse_percent(std::string_view text) {
  const auto [value, unit] = split_number(text, "'2.5%'");
  if (value < 0) throw Error("'{}' is negative; write a percentage of 0% or more", text);
  if (unit.empty() && value != 0) {
    throw Error("'{}' has no percent sign, so it could mean {:g}% or {:g}%; write one of those",
                text, value, value * 100);
  }
  if (!unit.empty() && unit != "%") throw Error("'{}' is no percentage; write it like '5%'", text);
  return value / 100;
}

std::string format_quantity(double value, std::string_view unit) {
  if (unit.empty()) return format_number(value);
  if (unit != "s" || !std::isfinite(value)) return fmt::format("{} {}", format_number(value), unit);
  const auto [name, scale] = unit_for(four_digits(value));
  return fmt::format("{} {}", padded_four_digits(four_digits(value) / scale), name);
}

std::string format_number(double value) {
  if (!std::isfinite(value)) return "not finite";
  if (value == std::floor(value) && std::abs(value) < 1e9) {
    return std::to_string(static_cast<long>(value));
  }
  return padded_four_digits(value);
}

std::string format_duration_setting(double seconds) {
  const auto [name, scale] = unit_for(seconds);
  return fmt::format("{:.10g} {}", seconds / scale, name);
}

std::string format_percent(double fraction) { return fmt::format("{:.10g}%", fraction * 100); }

std::string format_change(double fraction) {
  return fmt::format("{:+.1f}%", std::abs(fraction) < 5e-4 ? 0.0 : fraction * 100);
}

bool same_number(std::optional<double> left, std::optional<double> right) {
  if (!left || !right) return !left && !right;
  return std::abs(*left - *right) <= 1e-9 * std::abs(*left);
}

double as_stored(double value, std::string_view unit) {
  return parse_quantity(format_quantity(value, unit == "s" ? "s" : "")).value;
}

}  // namespace perfband
