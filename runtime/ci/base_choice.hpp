#pragma once

#include <string>
#include <vector>

#include "git/repository.hpp"

namespace perfband {

/// Whether a CMake file of the commit names add_perf_test. It runs none of the commit's code.
bool mentions_perf_tests(const Repository& repository, const std::string& commit);

/// The commits to try in place of a base that does not serve, nearest first. They are its ancestors
/// and, if `may_be_later`, those between it and HEAD. Past the first few, they thin out.
std::vector<std::string> stand_ins_for(const Repository& repository, const std::string& base,
                                       bool may_be_later);

}  // namespace perfband
