#pragma once

#include <string>

#include "json/document.hpp"
#include "store/baselines.hpp"

namespace perfband {

constexpr int baseline_schema = 1;

/// The parts of a baseline that test specs and results also hold, in the baseline's own notation.
Metrics read_numbers(const Node& node);
Policy read_policy(const Node& node);
std::string policy_text(const Policy& policy);
/// `shared` is the file's `measured_with`, from which a case states only its differences.
BaselineCase read_baseline_case(const Node& node, const Facts& shared);
std::string baseline_case_text(const BaselineCase& entry, const Facts& shared);

}  // namespace perfband
