#include "kernels/kernels.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "kernels/binary.hpp"
#include "kernels/triton.hpp"
#include "model/kernel_name.hpp"
#include "os/mapped_file.hpp"

namespace perfband {
namespace {

bool is_named_as_device_code(const Path& file) {
  const Path ending = file.extension();
  return ending == ".cubin" || ending == ".fatbin" || ending == ".hsaco" || ending == ".co";
}

bool is_binary_file(const Path& path) {
  std::error_code ignored;
  // Reading from a pipe would take the bytes away from its real reader.
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(32, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), 32);
  return starts_like_binary(start);
}

template <typename Read>
auto naming(const Path& path, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

DeviceCode code_in_file(const Path& path) {
  MappedFile file(path);
  return naming(path, [&] {
    return read_device_code(file.bytes(), [&](std::string_view part) { file.release(part); });
  });
}

// By their endings, so that a damaged one is an error and not a kernel that is gone.
std::vector<Path> machine_code_files(const Path& folder) {
  constexpr auto links_too = std::filesystem::directory_options::follow_directory_symlink;
  std::vector<Path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, links_too, error), end;
       !error && entry != end; entry.increment(error)) {
    if (is_named_as_device_code(entry->path())) files.push_back(entry->path());
  }
  if (error) throw Error("{}: cannot be listed: {}", folder.string(), error.message());
  if (files.empty()) {
    throw Error(
        "{}: holds no .cubin, .fatbin, .hsaco or .co file; compile the kernels into it first",
        folder.string());
  }
  std::sort(files.begin(), files.end());
  return files;
}

DeviceCode code_in_folder(const Path& folder) {
  DeviceCode all;
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> first_seen;
  for (const Path& file : machine_code_files(folder)) {
    DeviceCode code = code_in_file(file);
    all.uncompiled_modules += code.uncompiled_modules;
    all.notes.merge(code.notes);
    for (Kernel& kernel : code.kernels) {
      // The files are often named by a hash, so their order cannot number namesakes.
      kernel.file_local = false;
      add_triton_facts(file, kernel);
      const std::pair figures{kernel.code_bytes, kernel.registers};
      if (first_seen.try_emplace(kernel.symbol + kernel.architecture.name(), figures)
              .first->second != figures) {
        all.notes.insert(
            fmt::format("several files hold different code for {}, and only the worst of each "
                        "figure is checked",
                        shorten_kernel_name(parse_kernel_name(kernel.symbol).name)));
      }
      all.kernels.push_back(std::move(kernel));
    }
  }
  return all;
}

}  // namespace

bool is_binary_with_code(const Path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) return is_binary_file(path);
  // Triton leaves its plots in a folder too.
  bool has_plots = false;
  for (std::filesystem::recursive_directory_iterator entry(path, ignored), end; entry != end;
       entry.increment(ignored)) {
    if (is_named_as_device_code(entry->path())) return true;
    has_plots = has_plots || entry->path().extension() == ".csv";
  }
  return !has_plots;
}

bool has_device_debug_code(const Path& path) {
  if (!is_binary_file(path)) return false;
  try {
    MappedFile file(path);
    return has_debug_code(file.bytes(), [&](std::string_view part) { file.release(part); });
  } catch (const Error&) {
    return false;  // A program can be timed although its layout is unknown.
  }
}

KernelCases read_kernels(const Path& binary, const std::vector<DeclaredLaunch>& launches) {
  std::error_code ignored;
  DeviceCode code = std::filesystem::is_directory(binary, ignored) ? code_in_folder(binary)
                                                                   : code_in_file(binary);
  return naming(binary, [&] { return KernelCases(std::move(code), launches); });
}

}  // namespace perfband
