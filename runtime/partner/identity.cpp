#include "partner/identity.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/elf.hpp"
#include "os/environment.hpp"
#include "os/mapped_file.hpp"

namespace perfband {
namespace {

// It guards against mix-ups on one machine, not against forgery.
std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}-{}", std::hash<std::string_view>()(bytes), bytes.size());
}

}  // namespace

std::string identity_of(const Path& path, Footprint::Use use) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (!std::filesystem::exists(status)) return "";
  if (std::filesystem::is_directory(status)) {
    if (use != Footprint::Use::read) return "folder";
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
      if (entry.path().filename() != "__pycache__") names.insert(entry.path().filename());
    }
    return "folder " + digest_of(join({names.begin(), names.end()}, "/"));
  }
  try {
    return digest_of(MappedFile(path).bytes());
  } catch (const Error&) {
    return "unreadable";
  }
}

bool is_system_file(const Path& path) {
  const std::string& name = path.native();
  const auto folders = {"/usr/",  "/lib/", "/lib64/", "/bin/",
                        "/sbin/", "/etc/", "/run/",   "/var/lib/dpkg/"};
  const auto holds = [&](const char* folder) { return starts_with(name, folder); };
  return std::any_of(folders.begin(), folders.end(), holds) && !holds("/usr/local/");
}

bool is_elf_file(const Path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  std::array<char, 64> head{};
  std::ifstream(path, std::ios::binary).read(head.data(), head.size());
  return Elf::starts({head.data(), head.size()});
}

bool makes_same_call(const TestSpec& spec, const TestSpec& other) {
  const auto in_spec_folders = [&](TestSpec call) {
    replace_paths(call, [&, folders = call.folders](const Path& path) {
      return folders.counterpart(folders.settled(path), spec.folders).value_or(path);
    });
    return std::tuple(call.command, call.arguments, call.environment, call.working_directory,
                      call.format, call.filter, call.policy.reference);
  };
  return in_spec_folders(spec) == in_spec_folders(other);
}

std::optional<reason::Doubt> doubt_in(const Footprint& footprint) {
  using Cause = reason::Doubt::Cause;
  if (!footprint.gap.empty()) return reason::Doubt{Cause::unwatched, footprint.gap};
  if (!footprint.server.empty()) return reason::Doubt{Cause::server, footprint.server};
  return std::nullopt;
}

void replace_paths(TestSpec& spec, const std::function<std::string(const Path&)>& replacement) {
  for (auto* words : {&spec.command, &spec.arguments, &spec.environment}) {
    for (std::string& word : *words) word = with_paths_replaced(word, replacement);
  }
  spec.working_directory = replacement(spec.working_directory);
}

void separate_environment(TestSpec& spec, const TestSpec& change,
                          const std::function<std::string(const Path&)>& replacement) {
  for (const std::string& setting : environment_settings()) {
    const bool is_changes =
        spec.has_whole_environment &&
        std::count(change.environment.begin(), change.environment.end(), setting) != 0;
    const std::string replaced = is_changes ? setting.substr(0, setting.find('='))
                                            : with_paths_replaced(setting, replacement);
    if (replaced == setting || starts_with(setting, "PERFBAND_")) continue;
    // The call's own settings come later, and win.
    spec.environment.insert(spec.environment.begin(), replaced);
  }
}

}  // namespace perfband
