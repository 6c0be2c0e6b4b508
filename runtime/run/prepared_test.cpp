#include "run/prepared_test.hpp"

#include <algorithm>

#include "judge/changes.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/test.hpp"
#include "measure/call_environment.hpp"
#include "measure/device_debug.hpp"
#include "measure/profile.hpp"
#include "model/test_result.hpp"
#include "partner/base_files.hpp"
#include "partner/origin.hpp"
#include "partner/side.hpp"
#include "run/committed.hpp"
#include "run/preset_calls.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

Policy policy_of(const TestSpec& spec) {
  return spec.kind == TestKind::kernels ? with_kernel_defaults(spec.policy) : spec.policy;
}

}  // namespace

PreparedTest::PreparedTest(const TestTree& tree, const RunSettings& settings,
                           const std::string& test)
    : spec(with_presets(tree.spec(test), tree)),
      store(tree, spec),
      tree_(tree),
      settings_(settings) {
  situation.kind = spec.kind;
  situation.policy = policy_of(spec);
  situation.built_with = spec.built_with;
  situation.budget = spec.budget;
  situation.purpose = settings.purpose;
  situation.skips = settings.skips;
  situation.is_keepable = !spec.is_bundled && spec.kind != TestKind::kernels &&
                          settings.partner != PartnerChoice::none && runs_projects_files(spec);
}

std::optional<Reason> PreparedTest::claim_machine() {
  if (!spec.skip_reason.empty()) return reason::Said{spec.skip_reason};
  find_base();
  // A program that chooses its device cannot be pointed at one of several, so it gets them all.
  reservation_.emplace(spec.has_own_device ? TestKind::host : spec.kind);
  program.emplace(with_own_environment(spec, spec));
  if (spec.kind == TestKind::gpu) {
    device = find_device(*program);
    if (!device.gpu && !device.own) return reason::NoGpu{device.absence};
    adopt_device();
  }
  heed_device_debug();
  return std::nullopt;
}

void PreparedTest::adopt_device() {
  const OwnDevice used = device.own ? *device.own : OwnDevice{device.gpu->name, device.gpu->driver};
  if (device.own) expect_device(used, *program);
  situation.device = used.kind;
  if (!used.name.empty()) situation.built_with["device"] = used.name;
  if (!used.driver.empty()) situation.built_with["driver"] = used.driver;
}

void PreparedTest::find_base() {
  if (settings_.base.empty()) return;
  base = counterpart_in(settings_.base, tree_, spec);
  if (base.spec) {
    base.spec = with_own_presets(*base.spec, TestTree(base.root), spec, tree_);
    situation.partner = BaseBuild{policy_of(*base.spec), fact(base.spec->built_with, "call"), {}};
  } else {
    situation.partner = BaseWithoutTest{base.is_added};
  }
}

void PreparedTest::heed_device_debug() {
  if (const auto file = device_debug_file(program->spec())) {
    situation.built_with["build_type"] = with_device_debug(fact(spec.built_with, "build_type"));
    remarks.emplace_back(reason::DeviceDebug{*file});
  } else if (const auto slow = base.spec ? device_debug_file(with_own_environment(*base.spec, spec))
                                         : std::nullopt) {
    // Such a base would hide any slowdown, and this change may be the one that drops the flag.
    base = {};
    situation.partner = BaseWithoutTest{false};
    remarks.emplace_back(reason::DeviceDebugBase{*slow});
  }
}

std::optional<Reason> PreparedTest::load_profile(const std::string& profile) {
  situation.profile = profile;
  load_committed(spec, base.spec ? &*base.spec : nullptr, situation, remarks);
  return baseline_obstacle(situation);
}

std::optional<Reason> PreparedTest::load_timed_profile() {
  situation.profile = spec.kind == TestKind::gpu ? device_profile(device) : host_profile();
  return load_profile(timed_profile(spec, situation.profile, situation.purpose));
}

Sides PreparedTest::pair_up() {
  forget_inherited_flags();
  if (!settings_.cases.empty()) program->narrow_to(name_filter(settings_.cases, "PERFBAND_CASES"));
  if (situation.baseline) program->keep_names_of(*situation.baseline);
  partner = find_partner();
  if (partner) situation.likeness = partner->likeness;
  if (const auto& baseline = situation.baseline; baseline && situation.is_recording() && !partner) {
    const std::string digest = program_digest(settings_.sources, spec, program->spec());
    situation.is_origin = origin_seal(digest, *baseline) == baseline->origin.seal;
  }
  // TIMEOUT counts from here, so that watching takes nothing from it.
  Sides sides(program->alike(program->spec()),
              partner ? std::optional(program->alike(partner->call)) : std::nullopt);
  sides.are_identical = situation.likeness == Likeness::identical;
  if (device.own) match_devices(*device.own, sides);
  return sides;
}

std::optional<PartnerProgram> PreparedTest::find_partner() {
  const bool is_rebuild = settings_.partner == PartnerChoice::base_to_keep && situation.baseline &&
                          !situation.is_recording();
  if (situation.is_keepable && (is_rebuild || !situation.has_base())) {
    reference = choose_reference(store, situation, spec, *program, remarks);
  }
  if (reference) {
    std::vector<std::string> committed;
    for (const auto& entry : situation.baseline->cases) committed.push_back(entry.first);
    // A reference that was measured with these figures knows better than any rebuild.
    if (!is_rebuild || reference_stands_for(committed)) {
      base = {};
      situation.partner = reference->figures;
      return reference->program;
    }
  }
  return base.spec ? std::optional(program_of_base(is_rebuild)) : std::nullopt;
}

PartnerProgram PreparedTest::program_of_base(bool is_rebuild) {
  PartnerProgram other = separate_from_change(spec, *program, *base.spec);
  auto& recorded = std::get<BaseBuild>(situation.partner).baseline;
  if (!recorded || !situation.baseline) return other;
  const Renames& renames = other.call.renamed_cases =
      reversed(renamed_cases(*recorded, *situation.baseline));
  if (is_rebuild) {
    KeptReference figures =
        figures_of_commit(*recorded, program_digest(settings_.sources, *base.spec, other.call));
    rename_cases(figures.cases, renames);
    situation.partner = std::move(figures);
  } else {
    rename_cases(recorded->cases, renames);
  }
  return other;
}

bool PreparedTest::is_rebuilt_commit() const {
  return base.spec && std::holds_alternative<KeptReference>(situation.partner);
}

bool PreparedTest::reference_stands_for(const std::vector<std::string>& cases) const {
  return reference && reference->program.likeness != Likeness::doubtful &&
         std::all_of(cases.begin(), cases.end(), [&](const std::string& name) {
           return kept_case(situation, reference->figures, name) != nullptr;
         });
}

}  // namespace perfband
