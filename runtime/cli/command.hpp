#pragma once

#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace perfband {

namespace exit_status {
constexpr int passed = 0;
constexpr int failed = 1;
constexpr int unusable = 2;
constexpr int skipped = 77;
}  // namespace exit_status

/// One command's arguments. It keeps CLI11's header, which is slow to compile, to one folder.
/// A name with no dashes is positional. The returned references are filled before the action runs.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  const std::string& required(const std::string& name, const std::string& help);
  const std::string& optional(const std::string& name, const std::string& help,
                              const std::string& fallback = "");
  /// One or more positional words, or an option that may be repeated.
  const std::vector<std::string>& list(const std::string& name, const std::string& help);
  const bool& flag(const std::string& name, const std::string& help);
  /// Leaves it out of the help, since only perfband's own CMake code calls it.
  void hide_command();

 private:
  CLI::App& app_;
};

/// Does a command's work and returns its exit status. An Error that it throws gives status 2.
using Action = std::function<int()>;

/// Defining one at namespace scope adds a command to the program. "ci plan" belongs to the group
/// "ci", which is a Command with no `define`.
struct Command {
  Command(const char* name, const char* summary, Action (*define)(Arguments&));
};

}  // namespace perfband
