#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "judge/basis.hpp"
#include "measure/sampler.hpp"

namespace perfband {

/// Takes a host pair's rounds on fresh copies of its files, in one code layout after another.
class LayoutRounds {
 public:
  LayoutRounds(Sampler& sampler, Sides& sides);

  [[nodiscard]] OtherLayouts state() const { return state_; }
  /// Looks for the files to copy. Without any, the rounds are impossible after all.
  void begin();

  /// Nothing if the copies did not run. Earlier rounds are then void, and the next is shifted in
  /// coarser steps, or not at all, or is not possible.
  std::optional<std::vector<Reading>> next_round(const std::vector<std::string>& names,
                                                 Order order);

 private:
  std::size_t next_shift();
  std::optional<std::vector<Reading>> read_copies(const std::vector<std::string>& names,
                                                  Order order);

  Sampler& sampler_;
  Sides& sides_;
  OtherLayouts state_;
  std::vector<Path> candidate_files_;
  std::vector<Path> partner_files_;
  std::size_t step_;  // In bytes, from one layout to the next.
  std::size_t layout_ = 0;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace perfband
