#include "partner/written_paths.hpp"

#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/elf.hpp"
#include "os/mapped_file.hpp"

namespace perfband {
namespace {

constexpr std::uint64_t largest_searched_text = mebibyte;
constexpr std::size_t longest_path = 4096;

// Sources, which messages name through __FILE__, build files and documents. No program reads them.
bool is_never_read(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const std::size_t dot = name.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? name : name.substr(dot + 1);
  constexpr std::string_view known =
      " c cc cpp cxx cu h hh hpp hxx cuh inc inl ipp tpp o a md cmake ninja Makefile CMakeFiles ";
  return contains(known, " " + std::string(extension) + " ") || name == "CMakeLists.txt" ||
         name == "CMakeCache.txt";
}

class PathSearch {
 public:
  PathSearch(const Side& side, const ProjectFolders& project, FileSet& reached)
      : side_(side), project_(project), reached_(reached) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator("/", unreadable)) {
      top_folders_.insert(entry.path().filename());
    }
  }

  void search_file(const Path& path) {
    const MappedFile file(path);
    if (!Elf::starts(file.bytes())) {
      if (file.bytes().size() <= largest_searched_text) search(file.bytes());
      return;
    }
    // Other sections hold the library path, which a copy has its own of, and debug information.
    const Elf binary(file.bytes());
    for (const ElfSection& section : binary.sections()) {
      if (starts_with(section.name, ".rodata") || starts_with(section.name, ".data"))
        search(section.bytes);
    }
  }

 private:
  void search(std::string_view bytes) {
    for (auto at = bytes.find('/'); at != std::string_view::npos; at = bytes.find('/', at + 1)) {
      const auto before = static_cast<unsigned char>(at == 0 ? ' ' : bytes[at - 1]);
      if (std::isalnum(before) != 0 || before == '/' || before == '.' || before == '}') continue;
      std::string_view text = bytes.substr(at, longest_path);
      text = text.substr(0, text.find_first_of(std::string_view("\0\n\r", 3)));
      if (top_folders_.count(text.substr(1, text.find('/', 1) - 1)) != 0) follow(text);
    }
  }

  void follow(std::string_view text) {
    const std::size_t existing = leading_path(text).size();
    const std::string_view written = text.substr(0, text.find_first_of(path_ends, existing));
    const std::size_t pattern = written.find_first_of("%*{$", existing);
    const Path named = pattern == std::string_view::npos
                           ? written
                           : written.substr(0, written.rfind('/', pattern));
    const Path path = project_.settled(named);
    if (path.empty() || is_machines_file(path, project_)) return;
    if (is_never_read(written) && !side_.files.has(path)) return;
    // A base's own folders may lie within the change's.
    const Path* own_root = side_.call.folders.root_of(path);
    const Path* root = project_.root_of(path);
    if (own_root != nullptr &&
        (root == nullptr || own_root->native().size() > root->native().size()))
      return;
    std::error_code unreadable;
    if (root == nullptr) {
      if (std::filesystem::is_regular_file(path, unreadable)) reached_.add(named);
    } else if (is_broad(path)) {
      add_declared_data_in(path);
    } else if (!is_bookkeeping(path, project_)) {
      reached_.add_whole(path, [&](const Path& child) {
        return is_never_read(child.native()) || is_broad(child);
      });
    }
  }

  // Nearly every change alters something in such a folder.
  [[nodiscard]] bool is_broad(const Path& folder) const {
    return lies_in(folder, project_.source) || lies_in(folder, project_.build) ||
           status_of(folder / "CMakeLists.txt").kind != FileStatus::Kind::absent ||
           status_of(folder / "CMakeFiles").kind != FileStatus::Kind::absent;
  }

  void add_declared_data_in(const Path& folder) {
    for (const Path& data : side_.call.data) {
      const ProjectFolders& own = side_.call.folders;
      const auto path = own.counterpart(own.settled(data), project_);
      if (path && lies_in(folder, *path)) {
        reached_.add_whole(*path,
                           [&](const Path& child) { return is_bookkeeping(child, project_); });
      }
    }
  }

  const Side& side_;
  const ProjectFolders& project_;
  FileSet& reached_;
  std::set<std::string, std::less<>> top_folders_;
};

}  // namespace

void add_written_paths(const Side& side, const ProjectFolders& project, FileSet& reached) {
  PathSearch search(side, project, reached);
  for (const auto& [path, entry] : side.files.entries()) {
    if (entry.status.kind != FileStatus::Kind::file || !side.owns(path) || is_never_read(path))
      continue;
    try {
      search.search_file(path);
    } catch (const Error&) {
      // What cannot be read holds no path that could be followed.
    }
  }
}

}  // namespace perfband
