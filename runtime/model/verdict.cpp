#include "model/verdict.hpp"

#include <algorithm>
#include <array>

namespace perfband {
namespace {

constexpr std::array<std::string_view, 9> verdict_names{
    "skipped", "pass", "improved", "drifted", "new", "missing", "unsteady", "regressed", "error"};

}  // namespace

std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

std::optional<Verdict> verdict_named(std::string_view name) {
  for (std::size_t index = 0; index < verdict_names.size(); ++index) {
    if (verdict_names[index] == name) return static_cast<Verdict>(index);
  }
  return std::nullopt;
}

bool fails(Verdict verdict, bool advisory) {
  if (verdict == Verdict::regressed || verdict == Verdict::unsteady) return !advisory;
  return verdict >= Verdict::new_case;
}

Verdict worse_of(Verdict left, Verdict right, bool advisory) {
  return std::pair(fails(left, advisory), left) < std::pair(fails(right, advisory), right) ? right
                                                                                           : left;
}

std::vector<std::string> texts_of(const std::vector<Note>& notes) {
  std::vector<std::string> texts;
  texts.reserve(notes.size());
  for (const Note& note : notes) texts.push_back(note.text);
  return texts;
}

bool has_code(const std::vector<Note>& notes, std::string_view code) {
  return std::any_of(notes.begin(), notes.end(), [&](auto& note) { return note.code == code; });
}

Verdict verdict_of(const std::vector<Check>& checks, bool advisory) {
  Verdict worst = Verdict::pass;
  for (const Check& check : checks) worst = worse_of(worst, check.verdict, advisory);
  return worst;
}

std::optional<double> change_of(const Check& check) {
  if (!check.baseline || !check.measured) return std::nullopt;
  return relative_change(*check.baseline, *check.judged());
}

}  // namespace perfband
