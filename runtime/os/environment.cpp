#include "os/environment.hpp"

#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace perfband {

std::string environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

bool environment_flag(const std::string& name) {
  const std::string value(trim(environment(name)));
  for (const char* word : {"1", "on", "true", "yes"}) {
    if (equal_ignoring_case(value, word)) return true;
  }
  for (const char* word : {"", "0", "off", "false", "no"}) {
    if (equal_ignoring_case(value, word)) return false;
  }
  throw Error("{} is '{}'; set it to 1 or 0", name, value);
}

std::vector<std::string> environment_settings() {
  std::vector<std::string> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) settings.emplace_back(*setting);
  return settings;
}

std::optional<std::string> value_under(const std::vector<std::string>& settings,
                                       const std::string& name) {
  for (auto setting = settings.rbegin(); setting != settings.rend(); ++setting) {
    if (starts_with(*setting, name + "=")) return setting->substr(name.size() + 1);
    if (*setting == name) return std::nullopt;
  }
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

void prepend_search_path(const std::string& name, std::vector<std::string> folders,
                         std::vector<std::string>& settings) {
  if (folders.empty()) return;
  const std::string rest = value_under(settings, name).value_or("");
  if (!rest.empty()) folders.push_back(rest);
  settings.push_back(name + "=" + join(folders, ":"));
}

void set_environment(const std::string& name, const std::string& value) {
  ::setenv(name.c_str(), value.c_str(), 1);
}

void unset_environment(const std::string& name) { ::unsetenv(name.c_str()); }

}  // namespace perfband
