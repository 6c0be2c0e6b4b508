#include "model/reason.hpp"

namespace perfband {
namespace {

template <typename... Whys>
const char* code_among(const std::variant<Whys...>& why) {
  return std::visit([](const auto& held) { return held.code; }, why);
}

}  // namespace

Reason::Reason(reason::Flaw flaw) : code_(code_among(flaw)), why_(std::move(flaw)) {}

Reason::Reason(reason::Disturbance disturbance)
    : code_(code_among(disturbance)), why_(std::move(disturbance)) {}

}  // namespace perfband
