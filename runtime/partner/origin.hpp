#pragma once

#include <string>

#include "judge/situation.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// Set by an update for its own build, and by `against` for the commit that it rebuilt.
constexpr const char* sources_variable = "PERFBAND_SOURCES_DIGEST";

/// Of the repository's files as they are now, and the options that shape the build. It is the same
/// in any folder. Baselines and documents are left out. "" where there is no repository.
std::string sources_digest(const TestTree& tree);

/// Adds the call, the compilers, the code's size and the outside libraries; "" for no `sources`.
std::string program_digest(const std::string& sources, const TestSpec& stated,
                           const TestSpec& running);

/// The figures that a rebuilt commit's baseline has, proven if `program` is their origin.
KeptReference figures_of_commit(const Baseline& baseline, const std::string& program);

}  // namespace perfband
