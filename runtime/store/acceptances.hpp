// An acceptance is the file <baselines>/accepted/<test>@<id>.json. It counts beside a base that
// lacks a file of that name. No test has an @ in its name, so no release takes it for a baseline.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/acceptance.hpp"
#include "os/files.hpp"

namespace perfband {

constexpr const char* acceptance_folder = "accepted";

Path acceptance_path(const Path& baselines, const std::string& test, const std::string& id);
/// Nothing unless the path is that of an acceptance.
std::optional<std::string> test_of_acceptance(const Path& path);

/// Throws Error with `name` and the line.
Acceptance parse_acceptance(std::string text, const std::string& name);
std::string acceptance_text(const Acceptance& acceptance);

/// All that was accepted for any of these names of one test, and is not yet in the base's folder.
Acceptance accepted_since(const Path& base_baselines, const Path& baselines,
                          const std::vector<std::string>& names);

}  // namespace perfband
