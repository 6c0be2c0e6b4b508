#include "model/reason.hpp"

namespace perfband {
namespace {

struct CodeOf {
  template <typename Why>
  const char* operator()(const Why& /*why*/) const {
    return Why::code;
  }
  template <typename... Whys>
  const char* operator()(const std::variant<Whys...>& why) const {
    return std::visit(*this, why);
  }
};

}  // namespace

const char* code_of(const Reason& why) { return CodeOf()(why); }

}  // namespace perfband
