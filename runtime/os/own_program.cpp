#include "os/own_program.hpp"

#include "base/text.hpp"
#include "os/environment.hpp"

namespace perfband {

Path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::string own_command() {
  for (const Path folder : split(environment("PATH"), ':')) {
    std::error_code unreadable;
    if (is_regular_file(folder / "perfband", unreadable)) return "perfband";
  }
  return shell_word(own_program().native());
}

}  // namespace perfband
