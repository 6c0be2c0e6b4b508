#pragma once

#include <string>
#include <vector>

#include "model/test_kind.hpp"
#include "model/verdict.hpp"

namespace perfband {

/// What makes a test easier to pass without showing in a baseline.
struct Loosening {
  std::string what;
  std::string before;
  std::string after;
};

/// One run of one test. Every report, the gate and every update are drawn from these.
struct TestResult {
  std::string test;
  TestKind kind = TestKind::unknown;
  std::vector<std::string> labels;
  std::string profile;  ///< Empty where the run ended before one was known.
  std::string run_id;
  std::string baseline_digest;
  std::string base;    ///< The build or bundle that it was paired with.
  std::string origin;  ///< In an update: a digest of the program's sources and build, if known.

  Verdict verdict = Verdict::error;
  std::string message;  ///< Why the whole test was skipped or failed, where no case tells.
  std::string message_code;
  std::vector<Note> notes;
  std::vector<Loosening> loosenings;

  bool measured = false;   ///< The program ran to its end, so `cases` is all that it has.
  bool partial = false;    ///< PERFBAND_CASES left some out.
  bool recording = false;  ///< Made by an update, under CMake's policy alone: no proof of a pass.
  bool paired = false;     ///< With a base build.
  bool advisory = false;   ///< As applied: CMake and the baseline both say so.

  // These shape the advice, and are not stored.
  bool has_profile = true;                   ///< Its baselines had a folder.
  std::vector<std::string> preset_settings;  ///< Which an update needs as well.

  Policy policy;        ///< CMake's, which an update writes to the baseline.
  Facts measured_with;  ///< Build type, compiler, driver, call.
  std::vector<CaseResult> cases;
  double seconds = 0;
};

inline bool fails(const TestResult& result) { return fails(result.verdict, result.advisory); }

/// Whether it had a partner that failed in every case, so that nothing was paired.
bool partner_failed(const TestResult& result);

/// A case that was measured, with nothing to compare it with, does not make its test a skip.
Verdict verdict_for_test(const CaseResult& item);

/// The worst verdict that fails the test, or else the worst of all.
Verdict overall_verdict(const std::vector<CaseResult>& cases, bool advisory);

/// The build type of a program with device code compiled with -G: "Release -G".
std::string with_device_debug(const std::string& build_type);
bool is_debug_build(const std::string& build_type);

/// Says that a baseline comes from another build type; "" if not, or if either is unknown.
std::string build_type_conflict(const Facts& recorded, const std::string& build_type);

}  // namespace perfband
