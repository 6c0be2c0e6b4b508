#include "store/call.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace perfband {
namespace {

// "HF_TOKEN" and "--api-key", but not "--tokens" or "KEYS".
bool names_secret(std::string name) {
  std::transform(name.begin(), name.end(), name.begin(), [](unsigned char letter) {
    return letter == '-' ? '_' : static_cast<char>(std::tolower(letter));
  });
  const auto ends = {"token", "secret", "password", "_key", "credentials"};
  return std::any_of(ends.begin(), ends.end(), [&](auto end) { return ends_with(name, end); });
}

// It goes by the text alone, so that a call reads the same whichever of its files exist.
std::string portable(const std::string& word, const ProjectFolders& folders) {
  const ProjectFolders names{"{source}", "{build}"};
  std::string text;
  for (std::size_t start = 0; start <= word.size();) {
    const std::string_view rest = std::string_view(word).substr(start);
    // The project's own path may hold a separator.
    std::size_t skipped = 0;
    for (const Path& root : {folders.source, folders.build}) {
      if (starts_with(rest, root.native())) skipped = std::max(skipped, root.native().size());
    }
    const std::string_view piece = rest.substr(0, rest.find_first_of("=:;,", skipped));
    // "//" starts a URL's host.
    if (starts_with(piece, "/") && !starts_with(piece, "//")) {
      text += folders.counterpart(folders.settled(piece), names).value_or(Path(piece).filename());
      if (piece.size() > 1 && piece.back() == '/' && !ends_with(text, "/")) text += '/';
    } else {
      text += piece;
    }
    text += rest.substr(piece.size(), 1);
    start += piece.size() + 1;
  }
  // Within a shell command, for one.
  text = replace_all(text, folders.build.string(), names.build.string());
  return replace_all(text, folders.source.string(), names.source.string());
}

}  // namespace

std::string call_of(const TestSpec& spec) {
  std::vector<std::string> words;
  std::vector<std::string> settings = spec.preset_settings;
  for (const auto& change : spec.modifications) {
    const std::size_t operation = change.find('=') + 1;
    settings.push_back(change.compare(operation, 4, "set:") == 0
                           ? std::string(change).erase(operation, 4)
                           : change);
  }
  settings.insert(settings.end(), spec.environment.begin(), spec.environment.end());
  for (const auto& setting : settings) {
    // Search paths differ from one machine to the next.
    const std::string name = setting.substr(0, setting.find('='));
    if (name != "PATH" && name != "LD_LIBRARY_PATH" && name != "PYTHONPATH")
      words.push_back(setting);
  }
  words.push_back(Path(spec.command.back()).filename());
  words.insert(words.end(), spec.arguments.begin(), spec.arguments.end());
  bool follows_secret_option = false;
  for (std::string& word : words) {
    const std::size_t equals = word.find('=');
    const bool is_secret = names_secret(word.substr(0, equals));
    const bool is_option = starts_with(word, "--") && equals == std::string::npos;
    if (follows_secret_option) {
      word = "...";
    } else if (is_secret && equals != std::string::npos) {
      word = word.substr(0, equals) + "=...";
    } else {
      word = portable(word, spec.folders);
      if (word.empty() || contains(word, " ")) word = shell_word(word);
    }
    follows_secret_option = is_secret && is_option;
  }
  // It scales every figure.
  if (!spec.csv_unit.empty()) words.push_back("CSV_UNIT " + spec.csv_unit);
  return join(words, " ");
}

}  // namespace perfband
