#include "store/card_json.hpp"

namespace perfband {
namespace {

void add_card_state(Json& holder, const char* key, const CardState& state) {
  if (state.sm_mhz) holder[key]["sm_mhz"] = *state.sm_mhz;
  if (state.memory_mhz) holder[key]["memory_mhz"] = *state.memory_mhz;
  if (state.clock_reasons) holder[key]["clock_reasons"] = *state.clock_reasons;
}

}  // namespace

CardState read_card_state(const Node& holder, const std::string& key) {
  const auto node = holder.find(key);
  if (!node) return {};
  CardState state{node->number_at("sm_mhz"), node->number_at("memory_mhz"), std::nullopt,
                  node->number_at("processes")};
  if (node->find("clock_reasons")) {
    const auto names = node->texts_at("clock_reasons");
    state.clock_reasons.emplace(names.begin(), names.end());
  }
  return state;
}

CardRound read_card_round(const Node& node) {
  return {read_card_state(node, "before"), read_card_state(node, "during"),
          read_card_state(node, "during_base"), node.text_at("discarded")};
}

Json card_round_json(const CardRound& round) {
  Json json = Json::object();
  add_card_state(json, "before", round.before);
  add_card_state(json, "during", round.during);
  add_card_state(json, "during_base", round.during_base);
  if (!round.discarded_because.empty()) json["discarded"] = round.discarded_because;
  return json;
}

}  // namespace perfband
