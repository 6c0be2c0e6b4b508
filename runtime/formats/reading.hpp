#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "json/document.hpp"
#include "model/band.hpp"
#include "model/case.hpp"

// What the readers share.
namespace perfband {

constexpr const char* unusable_time = "its time is absent, negative or not finite";

bool is_time(double seconds);

/// The median, or NaN unless there are values and all are finite.
double median_or_nan(std::vector<double> values);

/// Gives a case its samples and their median, or makes it an error if one of them is no time.
void set_times(Case& result, std::vector<double> seconds);

/// The same, for a source that gives only one figure of the named statistic.
void set_reported_time(Case& result, double seconds, const char* statistic);

/// A case of one value in a unit that the user chose. Times become seconds and rates become "per
/// second", so that a change of scale changes nothing.
Case case_of_value(std::string name, double value, std::string_view unit);

/// Reads "lower" or "higher" for a value in `unit`, or throws Error.
Better parse_direction(std::string_view word, const std::string& unit);

/// The numbers in a list that may be absent, with null as NaN.
std::vector<double> numbers_at(const Node& holder, const std::string& key);

/// For what only describes a run, and so must not get its file refused: the member if it has that
/// type, or else "" and 0.
std::string loose_text(const Json& holder, const char* key);
double loose_number(const Json& holder, const char* key);

/// Sets the fact to those of its parts that are not empty, if there are any.
void set_fact(Facts& facts, const std::string& key, std::vector<std::string> parts);

/// The worth of the last digit of a number in its shortest form: 0.01 for 2.25, and 1 for 300.
double last_digit_of(double number);

/// Marks every case as one that an engine for GPUs ran on the CPU.
void mark_cpu_run(Measurement& measurement, const std::string& sign);

bool names_cpu(std::string_view device);

/// For a case's "input", so that it cannot move to the CPU unseen; "" if no device is named.
std::string placement_of(const std::string& device);

/// Takes the devices that a file's cases name in free text. Words such as "cuda:0" name none.
void name_devices(Measurement& measurement, const std::set<std::string>& names);

/// A string as it is, and any other value as JSON.
std::string scalar_text(const Node& node);

/// A JSON value, or "file:line".
using Place = std::variant<Node, std::string>;

[[noreturn]] void refuse_duplicate(const Place& place, const std::string& name);

/// A case as read, before its name is known to be unique.
struct ReadCase {
  Case result;
  Place place;
  std::string longer_name;  ///< Used where several cases share the short one; may be empty.
};

/// Adds " #2" and so on to cases that have the name of an earlier one.
void number_repeats(std::vector<ReadCase>& cases, std::size_t first = 0);

/// Refuses names that are still equal after that, so that no case hides another.
std::vector<Case> uniquely_named(std::vector<ReadCase> cases);

}  // namespace perfband
