#include "formats/formats.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/source.hpp"
#include "os/pipe.hpp"

namespace perfband {
namespace {

// A pipe's size is not known beforehand, so it needs twice its room.
constexpr std::uintmax_t max_piped_bytes = 256 * mebibyte;

std::string format_names() {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) names.emplace_back(format.name);
  std::sort(names.begin(), names.end());
  return join(names, ", ");
}

// Nothing where the file does not tell, as an empty list does not.
const Format* format_of(Source& source) {
  for (const Format& format : all_formats()) {
    if (format.recognises(source)) return &format;
  }
  return nullptr;
}

Source open_source(const Path& file, const std::string& name, const ReadOptions& options) {
  std::error_code told_by_reading;
  if (std::filesystem::is_directory(file, told_by_reading)) return {"", name, file, options};
  require_size_within(file, max_result_bytes);
  const std::string head = read_head(file, head_bytes);
  if (starts_with(head, "\x1f\x8b")) {
    throw Error("{}: is compressed with gzip; unpack it, or write it with no .gz in its name",
                name);
  }
  Source start(head, name, file, options);
  const auto& formats = all_formats();
  const bool is_streamed = std::any_of(formats.begin(), formats.end(), [&](const Format& format) {
    return format.output == Format::Output::stem && format.recognises(start);
  });
  return {is_streamed ? head : read_file(file, max_result_bytes), name, file, options};
}

}  // namespace

const Format& format_named(std::string_view name) {
  for (const Format& format : all_formats()) {
    if (format.name == name) return format;
  }
  throw Error("'{}' is no result format; write one of {}", name, format_names());
}

Measurement read_measurement(const Path& file, const Format& format, const std::string& name,
                             const ReadOptions& options) {
  Source source = open_source(file, name, options);
  if (const Format* found = format_of(source); found != nullptr && found->name != format.name) {
    throw Error("{0}: is in the format {1}, not {2}; set FORMAT {1}", name, found->name,
                format.name);
  }
  return format.read(source);
}

ResultFile read_any_format(const Path& file, const ReadOptions& options) {
  const std::string name = file == "-" ? "standard input" : file.string();
  // What a piped file names is looked for from the current folder.
  Source source = is_pipe(file) ? Source(read_pipe(file, max_piped_bytes), name, "-", options)
                                : open_source(file, name, options);
  const Format* format = format_of(source);
  if (format == nullptr) {
    source.root();  // Says what is wrong with a text that is no JSON.
    throw Error("{}: holds no results of a known format ({})", name, format_names());
  }
  ResultFile result{name, format->name, format->read(source)};
  if (result.measurement.cases.empty()) {
    throw Error("{}: holds no cases; did a filter leave out every benchmark?", name);
  }
  return result;
}

}  // namespace perfband
