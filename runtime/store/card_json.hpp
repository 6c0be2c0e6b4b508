#pragma once

#include <string>

#include "json/document.hpp"
#include "model/card_state.hpp"

namespace perfband {

/// The member `key`, as the CUDA harness and result files write it; all unknown if it is absent.
CardState read_card_state(const Node& holder, const std::string& key);

CardRound read_card_round(const Node& node);
Json card_round_json(const CardRound& round);

}  // namespace perfband
