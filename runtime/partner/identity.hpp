#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/reason.hpp"
#include "os/footprint.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// A digest of a file's bytes, or of the names in a folder that was read; "" if there is none.
std::string identity_of(const Path& path, Footprint::Use use = Footprint::Use::read);

/// Whether it belongs to the machine, as the C library and the driver do, and not to a project.
bool is_system_file(const Path& path);

bool is_elf_file(const Path& path);

/// Whether `other` is the same call as `spec`, made in its own folders.
bool makes_same_call(const TestSpec& spec, const TestSpec& other);

/// Why a footprint may not show all that a program depends on.
std::optional<reason::Doubt> doubt_in(const Footprint& footprint);

/// Replaces the paths in a call's program, arguments, environment and working directory.
void replace_paths(TestSpec& spec, const std::function<std::string(const Path&)>& replacement);

/// Keeps a partner from inheriting what is the change's: the variables that only the change's call
/// sets, and the paths in others, such as LD_LIBRARY_PATH.
void separate_environment(TestSpec& spec, const TestSpec& change,
                          const std::function<std::string(const Path&)>& replacement);

}  // namespace perfband
