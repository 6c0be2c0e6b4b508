#pragma once

#include <string>

#include "model/test_result.hpp"
#include "os/files.hpp"

namespace perfband {

constexpr int result_schema = 1;

/// A JSON object with one line a case.
std::string result_text(const TestResult& result);

/// Throws Error, with the line, for a file that is cut short, corrupt or contradicts itself.
TestResult parse_result(std::string text, const std::string& name);
TestResult load_result(const Path& path);

}  // namespace perfband
