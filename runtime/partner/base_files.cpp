#include "partner/base_files.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/elf.hpp"
#include "os/environment.hpp"
#include "os/mapped_file.hpp"
#include "partner/identity.hpp"

namespace perfband {
namespace {

namespace fs = std::filesystem;
using Use = Footprint::Use;

Path real_path(const Path& path) {
  std::error_code error;
  const Path real = fs::weakly_canonical(path, error);
  return error ? path : real;
}

bool is_file(const Path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

// Python only looks at a source whose bytecode is cached.
bool uses_content(const Path& path, Use use) {
  return is_file(path) && (use == Use::read || path.extension() == ".py");
}

// Installing rewrites a library's search path and may strip it, but keeps its build id.
std::string origin_of(const Path& path) {
  if (!is_elf_file(path)) return identity_of(path);
  const MappedFile file(path);
  try {
    const Elf elf(file.bytes());
    for (const char* name : {".note.gnu.build-id", ".text"}) {
      for (const ElfSection& section : elf.sections()) {
        if (section.name == name) return std::string(section.bytes);
      }
    }
  } catch (const Error&) {
  }
  return identity_of(path);
}

// The project's files by name, less what git, CMake and perfband keep for themselves.
std::multimap<Path, Path> files_named(const std::set<Path>& names, const ProjectFolders& folders) {
  std::multimap<Path, Path> found;
  for (const Path& root : std::set{folders.source, folders.build}) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                                error);
         !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
      const Path name = entry->path().filename();
      if (name == ".git" || name == "CMakeFiles" || name == "perfband-base" ||
          entry->path() == folders.build || entry->path() == folders.build / "perfband") {
        entry.disable_recursion_pending();
      } else if (names.count(name) != 0) {
        found.emplace(name, entry->path());
      }
    }
  }
  return found;
}

class Separation {
 public:
  Separation(const Program& change, const Footprint& used, TestSpec base)
      : change_(change), used_(used), own_(change.spec()), base_{std::move(base)} {
    // Code beside the CMake project, such as a Python package, is the project's too.
    const Path top = repository_top(own_.folders.source);
    const Path base_top = repository_top(base_.spec.folders.source);
    if (own_.folders.source.lexically_relative(top) ==
        base_.spec.folders.source.lexically_relative(base_top)) {
      own_.folders.source = top;
      base_.spec.folders.source = base_top;
    }
  }

  PartnerProgram run() {
    refuse_files_of_base();
    const bool same_call = makes_same_call(own_, base_.spec);
    const auto to_base = [&](const Path& path) {
      const auto other = in_base(own_.folders.settled(path));
      std::error_code error;
      return other && fs::exists(*other, error) ? *other : path;
    };
    replace_paths(base_.spec, to_base);
    separate_environment(base_.spec, own_, to_base);
    if (same_call && !doubt_in(used_) && !used_.keeps_state && base_has_same_files()) {
      base_.likeness = Likeness::identical;
    } else {
      survey_base();
      if (import_own_packages()) survey_base();
    }
    base_.doubt(doubt_in(used_));
    base_.doubt(doubt_in(base_.used));
    check_files_of_change();
    check_installed_copies();
    return base_;
  }

 private:
  [[nodiscard]] const ProjectFolders& theirs() const { return base_.spec.folders; }

  // One side's folders may lie within the other's.
  [[nodiscard]] static std::optional<Path> moved(const Path& path, const ProjectFolders& from,
                                                 const ProjectFolders& to) {
    const Path* root = from.root_of(path);
    const Path* other = to.root_of(path);
    const bool is_others =
        root != nullptr && other != nullptr && other->native().size() >= root->native().size();
    return is_others ? std::nullopt : from.counterpart(path, to);
  }
  [[nodiscard]] std::optional<Path> in_base(const Path& path) const {
    return moved(path, own_.folders, theirs());
  }

  void refuse_files_of_base() const {
    for (const auto& [path, use] : used_.inputs) {
      const Path real = real_path(path);
      const auto own = moved(real, theirs(), own_.folders);
      if (own && uses_content(real, use) && is_file(*own) &&
          identity_of(real) != identity_of(*own)) {
        refuse_stale(real, *own);
      }
    }
  }

  [[noreturn]] static void refuse_stale(const Path& used, const Path& own) {
    throw RunFailure(
        "the benchmark uses {}, which is the base's, in place of {}, so the change is not "
        "measured; correct its search path, or install the change",
        used.string(), own.string());
  }

  // Then the base would use the counterpart of each, and need not run to show it.
  bool base_has_same_files() {
    return std::all_of(used_.inputs.begin(), used_.inputs.end(), [&](const auto& input) {
      const auto& [path, use] = input;
      const auto other = in_base(own_.folders.settled(path));
      base_.used.inputs[other.value_or(path)] = use;
      return !other || identity_of(path, use) == identity_of(*other, use);
    });
  }

  void survey_base() {
    base_.used = {};
    try {
      change_.alike(base_.spec).survey(base_.used);
    } catch (const RunFailure& failure) {
      if (change_.is_overdue()) throw RunFailure("in the base build, {}", failure.what());
      // Its real runs will say why.
      base_.used.gap = "its watched run failed";
    }
  }

  // Whether it is the change's, and the base would have another.
  [[nodiscard]] bool is_altered(const Path& real, Use use) const {
    const auto other = in_base(real);
    if (!other || contains(real.native() + "/", "/.git/") || stamp_of(real) == "folder") {
      return false;
    }
    if (is_file(real) && !is_file(*other)) {
      // A whole folder that the base lacks, such as a virtual environment, is no part of it.
      return base_.spec.is_bundled || stamp_of(other->parent_path()) == "folder";
    }
    if (!is_file(real)) return is_file(*other);
    return uses_content(real, use) && identity_of(real) != identity_of(*other);
  }

  // A package that is installed in editable mode leads every side to the change's sources.
  bool import_own_packages() {
    std::set<std::string> roots;
    for (const auto& [path, use] : base_.used.inputs) {
      const Path real = real_path(path);
      if (real.extension() != ".py" || !is_altered(real, use)) continue;
      Path root = real.parent_path();
      while (is_file(root / "__init__.py") && root.has_relative_path()) root = root.parent_path();
      if (const auto other = in_base(root)) roots.insert(*other);
    }
    prepend_search_path("PYTHONPATH", {roots.begin(), roots.end()}, base_.spec.environment);
    return !roots.empty();
  }

  void check_files_of_change() {
    const auto configured = fs::last_write_time(base_.spec.file);
    for (const auto& [path, use] : base_.used.inputs) {
      const Path real = real_path(path);
      if (is_altered(real, use)) return base_.entangle(real);
      const Path* root = own_.folders.root_of(real);
      if (root == nullptr || theirs().root_of(real) != &theirs().source ||
          *root != theirs().source || !uses_content(real, use)) {
        continue;
      }
      // Both builds have one source tree, so nothing shows what the base's file once was.
      if (fs::last_write_time(real) > configured) return base_.entangle(real);
      base_.doubt(reason::Doubt{reason::Doubt::Cause::one_source_tree, real});
    }
  }

  // Both sides may use what `make install` or `pip install` made of one side's files.
  void check_installed_copies() {
    std::vector<Path> shared;
    std::set<Path> names;
    for (const auto& [path, use] : base_.used.inputs) {
      if (used_.inputs.count(path) == 0 || !uses_content(path, use)) continue;
      const Path real = real_path(path);
      const auto other = in_base(real);
      if (other ? is_file(*other) : theirs().root_of(real) != nullptr || is_system_file(real)) {
        continue;
      }
      shared.push_back(path);
      names.insert(path.filename());
    }
    if (shared.empty()) return;
    const auto namesakes = files_named(names, own_.folders);
    for (const Path& path : shared) {
      const auto [first, last] = namesakes.equal_range(path.filename());
      for (auto own = first; own != last && fs::file_size(path) > 0; ++own) {
        const auto other = in_base(own->second);
        if (!other || !is_file(*other) || !is_file(own->second)) continue;
        const std::string origin = origin_of(path);
        const bool is_changes = origin == origin_of(own->second);
        if (is_changes == (origin == origin_of(*other))) continue;
        if (!is_changes) refuse_stale(path, own->second);
        return base_.entangle(path);
      }
    }
  }

  const Program& change_;
  const Footprint& used_;
  TestSpec own_;
  PartnerProgram base_;
};

}  // namespace

PartnerProgram separate_from_change(const Program& change, const Footprint& used, TestSpec base) {
  return Separation(change, used, std::move(base)).run();
}

}  // namespace perfband
