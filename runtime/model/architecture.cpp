#include "model/architecture.hpp"

#include <fmt/format.h>

#include <charconv>
#include <string_view>
#include <tuple>

namespace perfband {

std::string Architecture::name() const { return fmt::format("sm_{}{}", number, suffix); }

std::string Architecture::cards() const {
  constexpr std::uint32_t alone_in_its_family = 90;
  return suffix == "a" && number != alone_in_its_family ? name() : Architecture{number, ""}.name();
}

bool Architecture::runs_on(std::uint32_t card) const {
  if (suffix == "a") return card == number;
  return card / 10 == number / 10 && card >= number;
}

bool Architecture::is_preferred_to(const Architecture& other) const {
  const auto rank = [](const Architecture& each) {
    return std::tuple(each.number, each.suffix == "a", each.suffix == "f");
  };
  return rank(*this) > rank(other);
}

std::string KernelOnArchitecture::case_name() const {
  return fmt::format("{} [{}]", kernel, architecture.name());
}

std::optional<KernelOnArchitecture> split_case_name(const std::string& name) {
  constexpr std::string_view opening = " [sm_";
  const std::size_t at = name.rfind(opening);
  if (at == std::string::npos || name.back() != ']') return std::nullopt;
  KernelOnArchitecture parts{name.substr(0, at), {}};
  const char* end = &name.back();
  const char* suffix =
      std::from_chars(&name[at + opening.size()], end, parts.architecture.number).ptr;
  parts.architecture.suffix.assign(suffix, end);
  return parts;
}

}  // namespace perfband
