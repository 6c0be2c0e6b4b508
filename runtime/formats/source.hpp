#pragma once

#include <deque>
#include <istream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/formats.hpp"
#include "formats/google.hpp"
#include "json/document.hpp"

namespace perfband {

/// Enough to recognise a format that is read as a stream, whose files may be too large to hold.
constexpr std::size_t head_bytes = 65536;

/// A result file as every format sees it. JSON is parsed once, at the first call that needs it.
class Source {
 public:
  /// `text` is empty where `file` is a folder, and only its start for a format that streams. `file`
  /// is "-" for a pipe.
  Source(std::string text, std::string name, Path file, const ReadOptions& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Path& file() const { return file_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }

  /// The start of the text, without blanks. It is gone once the text has been parsed.
  [[nodiscard]] std::string_view head() const;
  /// All the text, from its start.
  [[nodiscard]] std::unique_ptr<std::istream> stream() const;

  /// The text, unless it starts as JSON does.
  [[nodiscard]] std::string_view other_text() const;

  /// For recognising a format: the root, or null where the text does not start as JSON does.
  const Json& json();
  /// The same for the first item of the root, or of its member `key`; null if that is no list.
  const Json& first_item(const char* key = nullptr);

  /// Throws Error unless the text is one JSON document.
  Node root();
  /// The items of a list, the lines of a JSON Lines file, or else the root alone.
  std::vector<Node> rows();

  /// Google Benchmark's files are too long to hold as a tree, so this takes their rows while they
  /// are parsed, and leaves null in their place. Null if the file has no such rows.
  GoogleReader* streamed_rows();

 private:
  void parse();
  void parse_lines();

  std::string text_;
  std::string name_;
  Path file_;
  const ReadOptions& options_;
  bool starts_as_json_;
  std::deque<Document> documents_;
  std::optional<GoogleReader> google_;
};

}  // namespace perfband
