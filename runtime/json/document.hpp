#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/error.hpp"
#include "os/files.hpp"

namespace perfband {

using Json = nlohmann::json;

/// JSON on one line, with bytes that are not UTF-8 replaced.
std::string to_text(const Json& value);

/// The text without a byte-order mark and surrounding blanks.
std::string_view json_content(std::string_view text);

class Node;

/// Receives each object in the root's array `key` as soon as it is parsed, so that a long file is
/// never held as one tree. Where `take` returns true, the object is replaced by null.
struct RowSink {
  std::string key;
  std::function<bool(const Node&)> take;
};

/// Parsed JSON that can still name the line of any value. Every fault is an Error of the form
/// "name:line: what is wrong; the fix".
class Document {
 public:
  /// What programs print is taken more loosely than what people edit: bare NaN and Infinity are
  /// read as null. A key may be repeated with the same value, and with any in an object that is a
  /// member of the root, such as Google Benchmark's "context", where the last wins.
  enum class Origin { person, program };

  Document(std::string text, std::string name, Origin origin = Origin::person,
           std::size_t first_line = 1, const RowSink& sink = {});
  explicit Document(const Path& path, Origin origin = Origin::person);
  ~Document();
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  [[nodiscard]] Node root() const;
  [[nodiscard]] const std::string& name() const { return name_; }

  /// "name:line: path.to.value"
  [[nodiscard]] std::string place_of(const Json& value) const;

 private:
  friend class Node;
  class Builder;

  [[nodiscard]] std::size_t line_at(std::size_t offset) const;
  [[noreturn]] void refuse(std::size_t offset, const std::string& cause) const;

  std::string text_;
  std::string name_;
  std::size_t first_line_;
  Json root_;
  /// Where in the text each object that is a member began. Kept for programs' output only.
  std::unordered_map<const Json*, std::size_t> member_offsets_;
};

/// A value in a Document. Its accessors check the type and fail with the place.
class Node {
 public:
  Node(const Document& document, const Json& value) : document_(&document), value_(&value) {}

  [[nodiscard]] const Json& json() const { return *value_; }
  /// The Node of a value that lies inside this one.
  [[nodiscard]] Node inner(const Json& value) const { return {*document_, value}; }

  /// A member that must be there, and one that may be absent or null.
  Node operator[](const std::string& key) const;
  [[nodiscard]] std::optional<Node> find(const std::string& key) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::vector<Node> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, Node>> members() const;
  /// members() sorts by key. This keeps the order in which a program wrote members that are
  /// objects.
  [[nodiscard]] std::vector<std::pair<std::string, Node>> members_as_written() const;

  /// Shorthands for optional members: "", false, nothing, or an empty list.
  [[nodiscard]] std::string text_at(const std::string& key) const;
  [[nodiscard]] bool flag_at(const std::string& key) const;
  [[nodiscard]] std::optional<double> number_at(const std::string& key) const;
  [[nodiscard]] std::vector<Node> items_at(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> texts_at(const std::string& key) const;
  [[nodiscard]] std::vector<std::pair<std::string, Node>> members_at(const std::string& key) const;

  /// Refuses a file whose "schema" member is not `known`.
  void require_schema(int known) const;

  /// Runs a parser on this string or number, and adds the place to its Error.
  template <typename Parser>
  auto parse(Parser parser) const {
    const std::string typed = value_->is_number() ? value_->dump() : text();
    try {
      return parser(typed);
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void expect(bool holds, std::string_view kind) const;

  const Document* document_;
  const Json* value_;
};

}  // namespace perfband
