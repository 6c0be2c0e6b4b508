#include "report/json_output.hpp"

#include <utility>

#include "json/document.hpp"
#include "os/parallel.hpp"
#include "report/headline.hpp"

namespace perfband {
namespace {

constexpr int review_schema = 1;

Json number_or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

void put_band(const Band& band, Json& holder) {
  holder["tolerance"] = band.tolerance;
  holder["floor"] = band.floor;
  holder["better"] = name_of(band.better);
}

Json reported_case(const CaseResult& item) {
  Json json;
  json["name"] = item.name;
  if (!item.replaces.empty()) json["replaces"] = item.replaces;
  json["verdict"] = name_of(item.verdict);
  json["paired"] = item.pairing == Pairing::paired;
  json["notes"] = texts_of(item.notes);
  Json& checks = json["checks"] = Json::array();
  for (const Check& check : item.checks) {
    Json& entry = checks.emplace_back();
    entry["metric"] = check.metric;
    entry["verdict"] = name_of(check.verdict);
    entry["unit"] = check.unit;
    entry["baseline"] = number_or_null(check.baseline);
    entry["measured"] = number_or_null(check.measured);
    if (check.partner) entry["partner"] = *check.partner;
    entry["change"] = number_or_null(change_of(check));
    put_band(check.band, entry);
  }
  return json;
}

Json reported_test(const TestResult& result) {
  Json json{{"test", result.test},          {"profile", result.profile},
            {"kind", name_of(result.kind)}, {"verdict", name_of(result.verdict)},
            {"fails", fails(result)},       {"run_id", result.run_id},
            {"message", result.message},    {"notes", texts_of(result.notes)}};
  for (const auto& [what, before, after] : result.loosenings) {
    json["loosens"].push_back({{"what", what}, {"before", before}, {"after", after}});
  }
  Json& cases = json["cases"] = Json::array();
  for (const CaseResult& item : result.cases) cases.push_back(reported_case(item));
  return json;
}

Json diff_object(const BaselineDiff& diff) {
  Json changes = Json::array();
  for (const BaselineChange& item : diff.changes) {
    changes.push_back({{"effect", name_of(item.effect)},
                       {"what", item.what},
                       {"profile", item.profile},
                       {"test", item.test},
                       {"case", item.case_name},
                       {"file", item.file},
                       {"before", item.before},
                       {"after", item.after},
                       {"change", number_or_null(item.change)}});
  }
  return {{"schema", review_schema},
          {"base", diff.base},
          {"merge_base", diff.merge_base},
          {"changes", std::move(changes)}};
}

}  // namespace

std::string json_report(const Review& review) {
  Json findings = Json::array();
  for (const Finding& item : review.findings) {
    findings.push_back({{"problem", name_of(item.kind)},
                        {"test", item.test},
                        {"profile", item.profile},
                        {"message", item.message}});
  }
  Json head{{"schema", review_schema},         {"outcome", name_of(review.outcome)},
            {"gated", review.gated},           {"summary", verdict_line(review)},
            {"findings", std::move(findings)}, {"notes", review.notes}};
  if (review.diff) head["diff"] = diff_object(*review.diff);
  if (!review.diff_failure.empty()) head["diff_failure"] = review.diff_failure;
  // One test at a time: a tree of them all would take several times the memory.
  std::string text = to_text(head);
  text.back() = ',';
  text += "\"tests\":[";
  const auto line_of = [](const TestResult& result) { return to_text(reported_test(result)); };
  const char* separator = "\n";
  for (const auto& line : map_in_parallel(review.results, line_of)) {
    text.append(std::exchange(separator, ",\n")) += line;
  }
  text += "\n]}\n";
  return text;
}

std::string json_diff(const BaselineDiff& diff) { return to_text(diff_object(diff)) + "\n"; }

std::string json_history(const History& history) {
  Json all = Json::array();
  for (const FigureHistory& series : history.series) {
    Json points = Json::array();
    for (const HistoryPoint& point : series.points) {
      points.push_back({{"commit", point.commit},
                        {"date", point.date},
                        {"subject", point.subject},
                        {"case", point.case_name},
                        {"value", number_or_null(point.value)},
                        {"unit", point.unit}});
      if (point.band) put_band(*point.band, points.back());
    }
    all.push_back({{"profile", series.profile},
                   {"case", series.case_name},
                   {"metric", series.metric},
                   {"points", std::move(points)}});
  }
  return to_text({{"schema", review_schema},
                  {"test", history.test},
                  {"series", std::move(all)},
                  {"notes", history.notes}}) +
         "\n";
}

}  // namespace perfband
