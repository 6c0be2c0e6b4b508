#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfband {

/// A number with its unit. Times have the unit "s".
struct Quantity {
  double value = 0;
  std::string unit;
};

/// The seconds in one of `unit` ("ns", "us", "µs", "ms", "s", "seconds"), or nothing for others.
std::optional<double> seconds_per(std::string_view unit);

/// The whole of `text` as a number, in any locale.
std::optional<double> parse_number(std::string_view text);

/// The parsers take text as people type it ("6.2us", "5 %") and throw Error with the fix.
Quantity parse_quantity(std::string_view text);
double parse_duration(std::string_view text);
double parse_percent(std::string_view text);

/// Four significant digits, as baselines store them: "61.42 us".
std::string format_quantity(double value, std::string_view unit);
/// Whole numbers below a billion exactly, others to four significant digits.
std::string format_number(double value);
/// For settings, with no padding and no rounding: "200 ns", "2.5%".
std::string format_duration_setting(double seconds);
std::string format_percent(double fraction);
/// With its sign: "+12.3%".
std::string format_change(double fraction);

/// Whether they are equal but for having passed through text with ten digits.
bool same_number(std::optional<double> left, std::optional<double> right);

/// The value that a baseline holds after `value` has been written to it.
double as_stored(double value, std::string_view unit);

}  // namespace perfband
