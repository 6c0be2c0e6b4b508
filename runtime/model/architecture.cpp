#include "model/architecture.hpp"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "model/vendor.hpp"

namespace perfband {

std::string KernelOnArchitecture::case_name() const {
  return fmt::format("{} [{}]", kernel, architecture.name());
}

std::optional<KernelOnArchitecture> split_case_name(const std::string& name) {
  const std::size_t at = name.rfind(" [");
  if (at == std::string::npos || name.back() != ']') return std::nullopt;
  const auto inside = std::string_view(name).substr(at + 2, name.size() - at - 3);
  for (const Vendor* vendor : {&nvidia(), &amd()}) {
    if (auto found = vendor->architecture_named(inside))
      return KernelOnArchitecture{name.substr(0, at), *std::move(found)};
  }
  return std::nullopt;
}

}  // namespace perfband
