// The harness may bring no JSON library into a user's program, and it only writes.
#pragma once

#include <locale>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace perfband::harness {

/// Keys, and values that are already JSON.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;

inline std::string json_text(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result + '"';
}

template <typename Number>
std::string json_number(Number value, int digits = 12) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(digits);
  stream << value;
  return stream.str();
}

template <typename Number>
std::string json_number(const std::optional<Number>& value) {
  return value ? json_number(*value) : "null";
}

template <typename Items, typename Write>
std::string comma_list(const Items& items, Write write) {
  std::string result;
  for (const auto& item : items) result += (result.empty() ? "" : ",") + write(item);
  return result;
}

template <typename Items, typename Write>
std::string json_array(const Items& items, Write write) {
  return "[" + comma_list(items, write) + "]";
}

inline std::string json_object(const JsonMembers& members) {
  const auto write = [](const auto& pair) { return json_text(pair.first) + ":" + pair.second; };
  return "{" + comma_list(members, write) + "}";
}

inline std::string json_texts(const std::map<std::string, std::string>& texts) {
  JsonMembers members;
  for (const auto& [key, value] : texts) members.emplace_back(key, json_text(value));
  return json_object(members);
}

}  // namespace perfband::harness
