#include "partner/reference_store.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include "base/text.hpp"
#include "binary/elf.hpp"
#include "binary/elf_layout.hpp"
#include "os/mapped_file.hpp"
#include "partner/identity.hpp"
#include "store/encoding.hpp"

namespace perfband {
namespace {

namespace fs = std::filesystem;

constexpr int reference_schema = 1;
constexpr std::size_t most_references_a_test = 4;
// Larger data stays where it is, and the reference holds only while it is unchanged.
constexpr std::uintmax_t largest_copied_data = 256 * mebibyte;
constexpr const char* record_name = "reference.json";

Path references_folder(const TestTree& tree) { return tree.root() / "perfband" / "references"; }

std::vector<Path> entries_of(const Path& folder) {
  std::error_code absent;
  std::vector<Path> entries(fs::directory_iterator(folder, absent), {});
  std::sort(entries.begin(), entries.end());
  return entries;
}

void drop_unused_files(const Path& root) {
  for (const Path& file : entries_of(root / "files")) {
    std::error_code gone;
    if (fs::hard_link_count(file, gone) == 1) fs::remove(file, gone);
  }
}

// DT_RPATH would lead a copy to the build's libraries, whatever LD_LIBRARY_PATH says.
void let_environment_find_libraries(const Path& copy) {
  const MappedFile file(copy);
  const Elf binary(file.bytes());
  for (const ElfSection& section : binary.sections()) {
    if (section.type != elf::dynamic_section) continue;
    for (std::size_t at = 0; at + sizeof(elf::DynamicEntry<std::uint64_t>) <= section.bytes.size();
         at += sizeof(elf::DynamicEntry<std::uint64_t>)) {
      std::uint64_t tag = 0;
      std::memcpy(&tag, &section.bytes[at], sizeof tag);
      if (tag != elf::rpath_tag) continue;
      tag = elf::runpath_tag;
      std::fstream(copy, std::ios::in | std::ios::out | std::ios::binary)
          .seekp(&section.bytes[at] - file.bytes().data())
          .write(reinterpret_cast<const char*>(&tag), sizeof tag);
    }
  }
}

std::string shared_name(const Path& copy, const std::string& digest) {
  return fmt::format("{}-{:o}", digest, static_cast<int>(fs::status(copy).permissions()));
}

// Returns the copy's digest.
std::string copy_once(const Path& from, const Path& to, const Path& shared_files) {
  fs::copy_file(from, to);
  fs::permissions(to, fs::perms::owner_write, fs::perm_options::add);
  try {
    if (is_elf_file(to)) let_environment_find_libraries(to);
  } catch (const Error&) {  // It is data after all.
  }
  std::string digest = identity_of(to);
  const Path shared = shared_files / shared_name(to, digest);
  const Path link = to.string() + ".link";
  std::error_code no_link;
  if (identity_of(shared) == digest) {
    fs::create_hard_link(shared, link, no_link);
    if (!no_link) fs::rename(link, to);
  } else {
    fs::remove(shared);
    fs::create_hard_link(to, shared, no_link);
  }
  return digest;
}

// A watched run may not reach all that the call names.
Footprint with_named_files(Footprint used, TestSpec spec) {
  const auto add = [&](const Path& path) {
    if (used.outputs.count(path) == 0) used.inputs.try_emplace(path, Footprint::Use::looked_for);
    return path;
  };
  for (const Path& data : spec.data) {
    std::error_code no_folder;
    for (fs::recursive_directory_iterator entry(data, no_folder), end;
         entry != end && !used.gap.empty(); ++entry) {
      if (entry->path() == spec.folders.build / "perfband") entry.disable_recursion_pending();
      add(entry->path());
    }
    add(data);
  }
  replace_paths(spec, add);
  return used;
}

Json figures_json(const Expectation& figures) {
  return Json::parse(baseline_case_text({figures, "", {}}, {}));
}

std::string record_text(const StoredReference& reference) {
  const TestSpec& spec = reference.spec;
  Json cases = Json::object();
  for (const auto& [name, kept] : reference.figures.cases) {
    cases[name] = {{"entry", figures_json(kept.entry)}, {"standing", figures_json(kept.standing)}};
  }
  return to_text({{"schema", reference_schema},
                  {"profile", reference.profile},
                  {"source", spec.folders.source.string()},
                  {"build", spec.folders.build.string()},
                  {"command", spec.command},
                  {"arguments", spec.arguments},
                  {"environment", spec.environment},
                  {"working_directory", spec.working_directory.string()},
                  {"format", spec.format},
                  {"filter", spec.filter},
                  {"relative_to", spec.policy.reference},
                  {"inputs", reference.inputs},
                  {"copies", reference.copies},
                  {"library_folders", reference.library_folders},
                  {"whole", reference.is_whole},
                  {"cases", cases}});
}

StoredReference read_record(const Path& folder, TestSpec spec) {
  const Document document(folder / record_name);
  const Node root = document.root();
  root.require_schema(reference_schema);
  spec.folders = {root["source"].text(), root["build"].text()};
  spec.command = root.texts_at("command");
  if (spec.command.empty()) root.fail("has no command");
  spec.arguments = root.texts_at("arguments");
  spec.environment = root.texts_at("environment");
  spec.working_directory = root["working_directory"].text();
  spec.format = root["format"].text();
  spec.filter = root["filter"].text();
  spec.policy.reference = root["relative_to"].text();
  StoredReference reference{folder, root["profile"].text(), std::move(spec), {}};
  for (const auto& [path, mark] : root["inputs"].members()) reference.inputs[path] = mark.text();
  for (const auto& [path, mark] : root["copies"].members()) reference.copies[path] = mark.text();
  reference.library_folders = root.texts_at("library_folders");
  reference.is_whole = root["whole"].flag();
  for (const auto& [name, kept] : root["cases"].members()) {
    reference.figures.cases[name] = {read_baseline_case(kept["entry"], {}).expected,
                                     read_baseline_case(kept["standing"], {}).expected};
  }
  return reference;
}

void copy_inputs(StoredReference& reference, const Footprint& used, const Path& shared_files) {
  const ProjectFolders& folders = reference.spec.folders;
  for (const Path& output : used.outputs) {
    const Path path = folders.settled(output);
    if (folders.root_of(path) != nullptr) {
      fs::create_directories(reference.copy_of(path).parent_path());
    }
  }
  for (const auto& [named, use] : used.inputs) {
    const Path path = folders.settled(named);
    const bool is_own = folders.root_of(path) != nullptr;
    if (!is_own && is_system_file(path)) continue;
    if (!reference.inputs.try_emplace(path, mark_of(path, use, folders)).second || !is_own)
      continue;
    const Path copy = reference.copy_of(path);
    std::error_code absent;
    if (fs::is_directory(path, absent)) fs::create_directories(copy);
    if (!fs::is_regular_file(path, absent) || identity_of(path) == "unreadable") continue;
    fs::create_directories(copy.parent_path());
    const bool is_code = is_elf_file(path);
    if (!is_code && fs::file_size(path) > largest_copied_data) {
      fs::create_symlink(path, copy);
    } else {
      reference.copies[path] = copy_once(path, copy, shared_files);
    }
  }
}

// The folders outside the project count too, where a DT_RPATH may have been what led to them.
std::vector<std::string> library_folders_of(const StoredReference& reference) {
  const bool had_rpath =
      std::any_of(reference.copies.begin(), reference.copies.end(),
                  [&](const auto& copy) { return copy.second != reference.inputs.at(copy.first); });
  std::set<std::string> folders;
  for (const auto& [name, mark] : reference.inputs) {
    const Path path = name;
    if ((had_rpath || reference.copies.count(name) != 0) &&
        contains(path.filename().native(), ".so") && is_elf_file(path)) {
      folders.insert(path.parent_path());
    }
  }
  return {folders.begin(), folders.end()};
}

}  // namespace

std::string mark_of(const Path& path, Footprint::Use use, const ProjectFolders& folders) {
  return folders.root_of(path) != nullptr ? identity_of(path, use) : stamp_of(path);
}

ReferenceStore::ReferenceStore(const TestTree& tree, TestSpec spec)
    : root_(references_folder(tree)),
      home_(root_ / "tests" / tree.configuration() / spec.name),
      spec_(std::move(spec)) {}

std::vector<StoredReference> ReferenceStore::load(Reasons& remarks) const {
  std::vector<StoredReference> references;
  for (const Path& folder : entries_of(home_)) {
    try {
      if (!fs::exists(folder / record_name)) throw Error("it was only half written");
      references.push_back(read_record(folder, spec_));
    } catch (const Error& error) {
      remarks.emplace_back(reason::ReferenceDropped{error.what()});
      drop(folder);
    }
  }
  return references;
}

bool ReferenceStore::verify(const StoredReference& reference, Reasons& remarks) const {
  for (const auto& [path, digest] : reference.copies) {
    if (identity_of(reference.copy_of(path)) == digest) continue;
    remarks.emplace_back(reason::ReferenceDropped{fmt::format("its copy of {} is damaged", path)});
    drop(reference.folder);
    return false;
  }
  std::error_code read_only;
  fs::last_write_time(reference.folder, fs::file_time_type::clock::now(), read_only);
  return true;
}

void ReferenceStore::keep(StoredReference reference, const Footprint& used) const {
  std::vector<Path> kept = entries_of(home_);
  const int number = kept.empty() ? 1 : std::atoi(kept.back().filename().c_str()) + 1;
  reference.folder = home_ / fmt::format("{:08}", number);
  reference.is_whole = !doubt_in(used) && !used.keeps_state;
  try {
    fs::create_directories(root_ / "files");
    std::ofstream(root_ / ".gitignore") << "*\n";
    copy_inputs(reference, with_named_files(used, reference.spec), root_ / "files");
    reference.library_folders = library_folders_of(reference);
    // Last, so that a reference with a record is complete.
    write_file_atomically(reference.folder / record_name, record_text(reference));
  } catch (const std::exception&) {
    drop(reference.folder);
    throw;
  }
  std::sort(kept.begin(), kept.end(), [](const Path& left, const Path& right) {
    return fs::last_write_time(left) > fs::last_write_time(right);
  });
  for (; kept.size() >= most_references_a_test; kept.pop_back()) drop(kept.back());
}

void ReferenceStore::drop(const Path& folder) const {
  std::error_code read_only;
  fs::remove(folder / record_name, read_only);
  for (const auto& entry : fs::recursive_directory_iterator(folder, read_only)) {
    if (entry.is_symlink() || !entry.is_regular_file() || entry.hard_link_count() != 2) continue;
    fs::remove(root_ / "files" / shared_name(entry, identity_of(entry)), read_only);
  }
  fs::remove_all(folder, read_only);
}

void drop_references_of_removed_tests(const TestTree& tree) {
  std::set<Path> names;
  for (const ListedTest& test : tree.manifest().tests) names.insert(test.name);
  for (const Path& home : entries_of(references_folder(tree) / "tests" / tree.configuration())) {
    if (names.count(home.filename()) == 0) fs::remove_all(home);
  }
  drop_unused_files(references_folder(tree));
}

}  // namespace perfband
