#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/case.hpp"

namespace perfband {

/// The release of `built_with`'s compiler: "gnu-12", "clang-14" or "nvcc-12.9"; "" if unknown.
std::string compiler_release(const Facts& built_with);
bool has_other_compiler(const Facts& recorded, const Facts& built_with);

/// "19.1" for "19.1.7", and "nvcc-13.0" for "nvcc-13.0.88".
std::string up_to_minor(std::string_view version);

/// A machine's profile holds one compiler's figures, and "<machine>+clang-14" another's.
std::string compilers_profile(const std::string& machine, const Facts& built_with);
std::string machine_of(const std::string& profile);

/// The one of `profiles` that differs from `profile` only in its compiler. For "nvcc-13.0" that is
/// the latest release of nvcc before it, or else the first after it.
std::optional<std::string> neighbouring_release(const std::string& profile,
                                                const std::vector<std::string>& profiles);

}  // namespace perfband
