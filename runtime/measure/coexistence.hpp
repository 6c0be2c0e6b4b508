#pragma once

#include <exception>
#include <memory>

#include "measure/sampler.hpp"

namespace perfband {

/// The sides failed twice while both were alive, and did better one at a time.
struct FailedTogether : std::exception {};

/// Takes the rounds of `turns`, and throws FailedTogether where the sides compete for a lock, a
/// port or a GPU's memory. Any other failure stands, even one that does not come again.
std::unique_ptr<Sampler> minding_clashes(std::unique_ptr<Sampler> turns, Sides& sides);

}  // namespace perfband
