#pragma once

#include <optional>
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

/// Refuses names that are still equal after that, so that no case hides another.
std::vector<Case> uniquely_named(std::vector<ReadCase> cases);

}  // namespace perfband
