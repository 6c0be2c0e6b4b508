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

std::string portable(const std::string& word, const ProjectFolders& folders) {
  const ProjectFolders names{"{source}", "{build}"};
  std::string text = with_paths_replaced(word, [&](const Path& path) {
    return folders.counterpart(folders.settled(path), names).value_or(path.filename()).string();
  });
  // Within a shell command, for one.
  text = replace_all(text, folders.build.string(), names.build.string());
  return replace_all(text, folders.source.string(), names.source.string());
}

}  // namespace

std::string call_of(const TestSpec& spec) {
  std::vector<std::string> words;
  for (const auto& setting : spec.environment) {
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
