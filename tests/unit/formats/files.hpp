#pragma once

#include <fstream>

#include "base/text.hpp"
#include "formats/formats.hpp"
#include "support.hpp"

namespace perfband {

inline Path fixture(const std::string& name) { return Path("tests/fixtures") / name; }

inline std::vector<Case> fixture_cases(const std::string& name) {
  return read_any_format(fixture(name)).measurement.cases;
}

inline void write_text(const Path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

inline ResultFile results_of(const std::string& text) {
  const ScratchFolder folder;
  write_text(folder.path() / "results.json", text);
  return read_any_format(folder.path() / "results.json");
}

inline std::vector<Case> cases_of(const std::string& text) {
  return results_of(text).measurement.cases;
}

inline std::string refusal_of(const std::string& text) {
  return error_of([&] { results_of(text); });
}

inline std::vector<std::string> names_of(const std::vector<Case>& cases) {
  std::vector<std::string> names;
  names.reserve(cases.size());
  for (const Case& item : cases) names.push_back(item.name);
  return names;
}

inline double median_of(const Case& item) { return item.median.value_or(-1); }

}  // namespace perfband
