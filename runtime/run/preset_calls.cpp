#include "run/preset_calls.hpp"

#include <fmt/format.h>

#include "store/call.hpp"
#include "store/presets.hpp"

namespace perfband {
namespace {

Presets presets_of(const TestTree& tree) {
  return {tree.manifest_head().source_dir, Presets::Part::environment};
}

TestSpec with_settings(TestSpec spec, std::vector<std::string> preset_settings) {
  if (preset_settings.empty() || spec.built_with.count("call") == 0) return spec;
  spec.preset_settings = std::move(preset_settings);
  spec.built_with["call"] = call_of(spec);
  return spec;
}

}  // namespace

TestSpec with_presets(const TestSpec& spec, const TestTree& tree) {
  return spec.is_bundled ? spec : with_settings(spec, presets_of(tree).settings_in_effect());
}

TestSpec with_own_presets(const TestSpec& base, const TestTree& base_tree, const TestSpec& change,
                          const TestTree& tree) {
  if (base.is_bundled || change.preset_settings.empty())
    return with_settings(base, change.preset_settings);
  const Presets ours = presets_of(tree);
  const Presets theirs = presets_of(base_tree);
  std::vector<std::string> settings;
  for (const std::string& setting : change.preset_settings) {
    const std::string name = setting.substr(0, setting.find('='));
    if (const auto value = ours.counterpart(name, setting.substr(name.size() + 1), theirs)) {
      settings.push_back(fmt::format("{}={}", name, *value));
    }
  }
  return with_settings(base, settings);
}

}  // namespace perfband
