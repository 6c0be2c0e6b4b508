// Any text must either be refused with an Error, or give cases that can be shown and compared.
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>

#include "json/document.hpp"
#include "report/case_listing.hpp"
#include "report/test_output.hpp"
#include "run/comparison.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

// Lies beside the NVBench fixture's sample files.
Path input_file() {
  static const ScratchFolder folder;
  if (std::filesystem::is_empty(folder.path())) {
    std::filesystem::copy(Path(__FILE__).parent_path() / "../fixtures/nvbench", folder.path(),
                          std::filesystem::copy_options::recursive);
  }
  return folder.path() / "current.json";
}

void try_as_results(const std::string& text) {
  static const Path file = input_file();
  std::ofstream(file, std::ios::binary) << text;
  const ResultFile results = read_any_format(file);
  for (const Case& item : results.measurement.cases) {
    require(item.median.has_value() == (item.status == Status::ok));
    require(std::isfinite(item.median.value_or(0)));
    require(item.unit != "s" || item.median.value_or(0) >= 0);
  }
  case_listing(listed_cases(results.measurement));
  require(Json::accept(case_listing_json(listed_cases(results.measurement), "any")));
  const Comparison comparison = compare_results(results, results, {});
  for (const CaseResult& item : comparison.cases) {
    require(item.verdict <= Verdict::pass || item.verdict == Verdict::error ||
            item.verdict == Verdict::unsteady);
  }
  case_table(comparison.cases);
}

void collect_values(Json& value, std::vector<Json*>& all) {
  all.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& inner : value) collect_values(inner, all);
}

// Replaces, drops or repeats one value. Changed bytes alone seldom get past the JSON parser.
void change_one_value(Json& root, unsigned seed) {
  static const Json awkward = Json::parse(R"([null, true, 0, -1, 0.5, 1.7976e308, 5e-324,
      18446744073709551615, "", "0", "-1", "nan", "inf", "1e999", "1,5", "../0.bin", "\u0000", [], {}])");
  std::minstd_rand random(seed);
  std::vector<Json*> all;
  collect_values(root, all);
  Json& target = *all[random() % all.size()];
  const auto choice = random() % 4;
  if (choice < 2 && target.is_structured() && !target.empty()) {
    const auto member = std::next(target.begin(), static_cast<long>(random() % target.size()));
    if (choice == 0 && target.is_array()) return target.push_back(Json(*member));
    target.erase(member);
  } else {
    target = choice == 3 ? *all[random() % all.size()] : awkward[random() % awkward.size()];
  }
}

}  // namespace
}  // namespace perfband

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  using perfband::Json;
  Json root = seed % 4 == 0 ? Json() : Json::parse(data, data + size, nullptr, false);
  if (!root.is_structured()) return LLVMFuzzerMutate(data, size, max_size);
  perfband::change_one_value(root, seed);
  return perfband::to_text(root).copy(data, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  try {
    perfband::try_as_results(text);
  } catch (const perfband::Error&) {
  }
  try {
    perfband::baseline_text(perfband::parse_baseline(text, "baseline"));
  } catch (const perfband::Error&) {
  }
  return 0;
}
