#include "model/release.hpp"

#include <charconv>
#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include "base/text.hpp"

namespace perfband {
namespace {

using ToolkitRelease = std::pair<unsigned, unsigned>;

std::optional<ToolkitRelease> release_named(const std::string& profile) {
  constexpr std::string_view prefix = "nvcc-";
  if (!starts_with(profile, prefix)) return std::nullopt;
  ToolkitRelease release;
  const char* end = profile.data() + profile.size();
  const char* dot = std::from_chars(profile.data() + prefix.size(), end, release.first).ptr;
  if (*dot != '.' || std::from_chars(dot + 1, end, release.second).ptr != end) return std::nullopt;
  return release;
}

}  // namespace

std::optional<std::string> neighbouring_release(const std::string& profile,
                                                const std::vector<std::string>& profiles) {
  const auto own = release_named(profile);
  std::map<ToolkitRelease, std::string> others;
  for (const std::string& name : profiles) {
    if (const auto release = release_named(name); release && release != own)
      others[*release] = name;
  }
  if (!own || others.empty()) return std::nullopt;
  const auto later = others.upper_bound(*own);
  return (later == others.begin() ? later : std::prev(later))->second;
}

}  // namespace perfband
