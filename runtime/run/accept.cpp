#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "json/document.hpp"
#include "run/edits.hpp"

namespace perfband {
namespace {

// Points tests that come from a bundle at the folders that its snapshot was copied from.
void return_to_origins(Collection& all) {
  if (!std::filesystem::exists("CMakeLists.txt")) return;
  for (const TestTree& tree : all.trees) {
    const Document manifest(tree.manifest_path());
    for (const Node& listed : manifest.root()["tests"].items()) {
      CollectedTest& test = all.tests.at(listed["name"].text());
      const Path origin = Path(listed.text_at("baseline_origin")).lexically_normal();
      // Results come from other machines, and must not choose a place outside the project.
      if (test.is_snapshot && !origin.empty() && origin.is_relative() && *origin.begin() != "..") {
        test.baseline_dir = origin;
        test.is_snapshot = false;
      }
    }
  }
}

void check_destination(const CollectedTest& test) {
  if (test.is_snapshot) {
    throw Error(
        "these results come from a bundle, whose baselines are only a copy; run this at the top "
        "of the project's sources, or name its baselines with --baselines");
  }
  const Path project = std::filesystem::absolute(test.baseline_dir / "").parent_path();
  if (!std::filesystem::exists(project.parent_path())) {
    throw Error("{} does not exist on this machine; name the baselines with --baselines",
                project.parent_path().string());
  }
}

// Each result builds on those before it, since shards and linked profiles can share a file.
class AcceptPlanner {
 public:
  void add(const TestResult& result, const CollectedTest& test, const UpdateOptions& options) {
    const std::string label = result.test + (result.profile.empty() ? "" : " on " + result.profile);
    if (!result.measured || result.profile.empty()) {
      (fails(result) ? plan.refusals : plan.notes)
          .push_back(label + " was not measured: " + result.message);
      return;
    }
    check_destination(test);
    const Path file = baseline_path(test.baseline_dir, result.profile, result.test);
    const Path place = std::filesystem::weakly_canonical(std::filesystem::absolute(file));
    const auto earlier = edit_of_.find(place);
    const auto old = earlier == edit_of_.end()
                         ? load_baseline(file)
                         : parse_baseline(plan.edits[earlier->second].text, file);
    const BaselineUpdate update = plan_update(old, result, options);
    for (const auto& refusal : update.refusals) {
      plan.refusals.push_back(fmt::format("{}: {}", label, refusal));
    }
    for (const auto& line : update.undecided)
      plan.undecided.push_back(fmt::format("{}: {}", label, line));
    if (!update.baseline) return;
    if (!std::filesystem::exists(file.parent_path()) &&
        new_profiles_.insert(result.profile).second) {
      plan.notes.push_back("the profile " + result.profile + " is new");
    }
    if (edit_of_.emplace(place, plan.edits.size()).second) plan.edits.push_back({{file, ""}, {}});
    BaselineEdit& edit = plan.edits[edit_of_.at(place)];
    edit.text = baseline_text(*update.baseline);
    edit.changes.insert(edit.changes.end(), update.changes.begin(), update.changes.end());
  }

  EditPlan plan;

 private:
  std::map<Path, std::size_t> edit_of_;
  std::set<std::string> new_profiles_;
};

// Among duplicates the worst wins. Where that one is partial, the others add the cases it lacks.
std::vector<TestResult> results_to_accept(std::vector<CollectedResult> results) {
  std::vector<TestResult> chosen;
  std::set<std::string> covered;
  bool is_whole = false;
  for (TestResult& result : worst_first(std::move(results))) {
    const bool is_first = chosen.empty() || chosen.back().test != result.test ||
                          chosen.back().profile != result.profile;
    if (is_first) covered.clear();
    if (!is_first && is_whole) continue;
    is_whole = !result.partial;
    auto& cases = result.cases;
    const auto is_covered = [&](const CaseResult& item) { return covered.count(item.name) != 0; };
    cases.erase(std::remove_if(cases.begin(), cases.end(), is_covered), cases.end());
    for (const CaseResult& item : cases) covered.insert(item.name);
    chosen.push_back(std::move(result));
  }
  return chosen;
}

}  // namespace

EditPlan plan_accept(const CollectOptions& sources, const UpdateOptions& options) {
  Collection all = collect(sources);
  if (all.results.empty()) {
    throw Error("{}", all.findings.empty() ? "there are no results to accept; run the tests first"
                                           : all.findings[0].message);
  }
  return_to_origins(all);
  AcceptPlanner planner;
  for (const Finding& finding : all.findings) planner.plan.refusals.push_back(finding.message);
  bool any_chosen = false;
  for (const TestResult& result : results_to_accept(std::move(all.results))) {
    const auto is_chosen = [&](const CaseResult& item) { return options.chooses_case(item.name); };
    // A test with none of the chosen cases keeps its policy too.
    if (options.chooses_case && std::none_of(result.cases.begin(), result.cases.end(), is_chosen)) {
      continue;
    }
    any_chosen = true;
    planner.add(result, all.tests.at(result.test), options);
  }
  if (!any_chosen) throw Error("--cases matches no case in these results; correct it");
  return std::move(planner.plan);
}

}  // namespace perfband
