#pragma once

#include <array>
#include <map>
#include <string>

#include "model/policy.hpp"

namespace perfband {

/// The keys of `measured_with` that make up a case's method.
constexpr std::array<const char*, 4> method_keys{"timer", "cache", "statistic", "input"};

/// Members that this release does not know, as JSON text, so that rewriting a file keeps them.
using UnknownMembers = std::map<std::string, std::string>;

struct BaselineCase {
  Expectation expected;
  std::string note;
  UnknownMembers unknown;
};

/// The program that a baseline's figures stand for, so that a rebuilt commit can be told from it.
struct Origin {
  std::string seal;  ///< Of its sources and build, and of the figures; empty if it is not known.
  std::map<std::string, Standing> standings;  ///< Only of the cases that have one.
};

/// One test's committed figures on one profile.
struct Baseline {
  Policy policy;
  Facts measured_with;
  Origin origin;
  std::map<std::string, BaselineCase> cases;

  UnknownMembers unknown;
  UnknownMembers unknown_in_policy;
  UnknownMembers unknown_in_measured_with;
  std::map<std::string, UnknownMembers> unknown_in_metric_rules;
};

/// A case's figure for people: "61.42 us", "0.9312x", or its metrics.
std::string describe(const Expectation& expected);

}  // namespace perfband
