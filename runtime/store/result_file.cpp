#include "store/result_file.hpp"

#include <array>

#include "base/text.hpp"
#include "store/card_json.hpp"
#include "store/encoding.hpp"

namespace perfband {
namespace {

constexpr std::array<std::string_view, 4> pairing_names{"", "paired", "unpaired", "reference"};

std::vector<Note> read_notes(const Node& holder) {
  const std::vector<std::string> codes = holder.texts_at("note_codes");
  std::vector<Note> notes;
  for (std::string& text : holder.texts_at("notes")) {
    notes.push_back({notes.size() < codes.size() ? codes[notes.size()] : "", std::move(text)});
  }
  return notes;
}

// The codes have a list of their own, since earlier releases read "notes" as text.
void put_codes(const std::vector<Note>& notes, Json& holder) {
  if (notes.empty() || notes[0].code.empty()) return;
  for (const Note& note : notes) holder["note_codes"].push_back(note.code);
}

Json check_json(const Check& check) {
  Json json{{"verdict", name_of(check.verdict)},
            {"unit", check.unit},
            {"tolerance", check.band.tolerance}};
  if (!check.metric.empty()) json["metric"] = check.metric;
  if (check.baseline) json["baseline"] = *check.baseline;
  if (check.measured) json["measured"] = *check.measured;
  if (check.partner) json["partner"] = *check.partner;
  if (check.scaled) json["scaled"] = *check.scaled;
  if (check.interval) json["interval"] = {check.interval->low, check.interval->high};
  if (check.band.floor > 0) json["floor"] = check.band.floor;
  if (check.band.better == Better::higher) json["better"] = "higher";
  return json;
}

Json case_json(const CaseResult& item) {
  Json json{{"name", item.name}, {"verdict", name_of(item.verdict)}, {"rounds", item.rounds}};
  for (const Check& check : item.checks) json["checks"].push_back(check_json(check));
  if (!item.notes.empty()) json["notes"] = texts_of(item.notes);
  put_codes(item.notes, json);
  if (!item.warnings.empty()) json["warnings"] = item.warnings;
  if (item.pairing != Pairing::none) {
    json["pairing"] = pairing_names.at(static_cast<std::size_t>(item.pairing));
  }
  if (item.record) json["record"] = Json::parse(baseline_case_text({*item.record, "", {}}, {}));
  for (const CardRound& round : item.card_rounds)
    json["gpu_rounds"].push_back(card_round_json(round));
  if (!item.baseline_digest.empty()) json["baseline_digest"] = item.baseline_digest;
  if (item.standing) json["standing"] = *item.standing;
  if (!item.replaces.empty()) json["replaces"] = item.replaces;
  if (item.gone) json["gone"] = true;
  return json;
}

Verdict read_verdict(const Node& holder) {
  const auto verdict = verdict_named(holder["verdict"].text());
  if (!verdict) holder["verdict"].fail("is no verdict; run the test again");
  return *verdict;
}

Check read_check(const Node& node) {
  Check check;
  check.metric = node.text_at("metric");
  check.unit = node.text_at("unit");
  check.baseline = node.number_at("baseline");
  check.measured = node.number_at("measured");
  check.partner = node.number_at("partner");
  check.scaled = node.number_at("scaled");
  if (const auto ends = node.items_at("interval"); ends.size() == 2) {
    check.interval = {ends[0].number(), ends[1].number()};
  }
  check.band = {node["tolerance"].number(), node.number_at("floor").value_or(0),
                node.text_at("better") == "higher" ? Better::higher : Better::lower};
  check.verdict = read_verdict(node);
  return check;
}

CaseResult read_case_result(const Node& node) {
  CaseResult item;
  item.name = node["name"].text();
  item.verdict = read_verdict(node);
  for (const Node& check : node.items_at("checks")) item.checks.push_back(read_check(check));
  item.notes = read_notes(node);
  item.warnings = node.texts_at("warnings");
  for (std::size_t index = 0; index < pairing_names.size(); ++index) {
    if (pairing_names[index] == node.text_at("pairing")) item.pairing = static_cast<Pairing>(index);
  }
  item.rounds = static_cast<int>(std::clamp(node.number_at("rounds").value_or(0), 0.0, 1e9));
  if (const auto record = node.find("record")) {
    item.record = read_baseline_case(*record, {}).expected;
  }
  for (const Node& round : node.items_at("gpu_rounds"))
    item.card_rounds.push_back(read_card_round(round));
  item.baseline_digest = node.text_at("baseline_digest");
  if (const auto standing = node.find("standing")) item.standing = read_numbers(*standing);
  item.replaces = node.text_at("replaces");
  item.gone = node.flag_at("gone");
  return item;
}

std::string read_checked_name(const Node& node, const char* what) {
  return node.parse([&](const std::string& name) {
    check_name(name, what);
    return name;
  });
}

}  // namespace

std::string result_text(const TestResult& result) {
  Json facts{{"schema", result_schema},
             {"test", result.test},
             {"kind", name_of(result.kind)},
             {"labels", result.labels},
             {"profile", result.profile},
             {"run_id", result.run_id},
             {"baseline_digest", result.baseline_digest},
             {"verdict", name_of(result.verdict)},
             {"message", result.message},
             {"notes", texts_of(result.notes)},
             {"measured", result.measured},
             {"partial", result.partial},
             {"recording", result.recording},
             {"paired", result.paired},
             {"advisory", result.advisory},
             {"policy", Json::parse(policy_text(result.policy))},
             {"measured_with", result.measured_with},
             {"seconds", result.seconds}};
  put_codes(result.notes, facts);
  if (!result.base.empty()) facts["base"] = result.base;
  if (!result.origin.empty()) facts["origin"] = result.origin;
  if (!result.message_code.empty()) facts["message_code"] = result.message_code;
  for (const auto& [what, before, after] : result.loosenings) {
    facts["loosenings"].push_back({{"what", what}, {"before", before}, {"after", after}});
  }
  std::string head = to_text(facts);
  head.pop_back();
  std::vector<std::string> cases;
  cases.reserve(result.cases.size());
  for (const CaseResult& item : result.cases) cases.push_back(to_text(case_json(item)));
  return head + ",\"cases\":[\n" + join(cases, ",\n") + "\n]}\n";
}

TestResult parse_result(std::string text, const std::string& name) {
  const Document document(std::move(text), name);
  const Node root = document.root();
  root.require_schema(result_schema);
  TestResult result;
  result.test = read_checked_name(root["test"], "test");
  result.kind = root["kind"].parse(test_kind_named);
  result.labels = root.texts_at("labels");
  if (!root["profile"].text().empty()) {
    result.profile = read_checked_name(root["profile"], "profile");
  }
  result.run_id = root.text_at("run_id");
  result.baseline_digest = root["baseline_digest"].text();
  result.base = root.text_at("base");
  result.origin = root.text_at("origin");
  result.verdict = read_verdict(root);
  result.message = root.text_at("message");
  result.notes = read_notes(root);
  result.message_code = root.text_at("message_code");
  for (const Node& item : root.items_at("loosenings")) {
    result.loosenings.push_back(
        {item["what"].text(), item.text_at("before"), item.text_at("after")});
  }
  result.measured = root["measured"].flag();
  result.partial = root["partial"].flag();
  result.recording = root["recording"].flag();
  result.paired = root["paired"].flag();
  result.advisory = root["advisory"].flag();
  result.policy = read_policy(root["policy"]);
  for (const auto& [key, value] : root.members_at("measured_with")) {
    result.measured_with[key] = value.text();
  }
  result.seconds = root.number_at("seconds").value_or(0);
  for (const Node& item : root["cases"].items()) result.cases.push_back(read_case_result(item));

  const bool claims_a_pass = !fails(result) && result.verdict != Verdict::skipped;
  if (claims_a_pass &&
      (!result.measured || result.verdict != overall_verdict(result.cases, result.advisory))) {
    root["verdict"].fail("does not follow from the cases in this file; run the test again");
  }
  return result;
}

TestResult load_result(const Path& path) { return parse_result(read_file(path), path.string()); }

}  // namespace perfband
