#include "json/document.hpp"

#include <algorithm>
#include <array>
#include <new>

#include "base/text.hpp"
#include "json/builder.hpp"
#include "json/limits.hpp"

namespace perfband {
namespace {

// Parses a text again as far as the value at a path. Only errors need places, so none are stored.
class PathFinder : private std::streambuf {
 public:
  PathFinder(const std::string& text, const std::vector<std::string>& wanted) : wanted_(wanted) {
    char* first = const_cast<char*>(text.data());
    setg(first, first, first + text.size());
  }

  std::size_t offset() {
    std::istream stream(this);
    Json::sax_parse(stream, this);
    return static_cast<std::size_t>(gptr() - eback());
  }

  bool null() { return goes_on(); }
  bool boolean(bool /*value*/) { return goes_on(); }
  bool number_integer(std::int64_t /*value*/) { return goes_on(); }
  bool number_unsigned(std::uint64_t /*value*/) { return goes_on(); }
  bool number_float(double /*value*/, const std::string& /*text*/) { return goes_on(); }
  bool string(std::string& /*value*/) { return goes_on(); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(std::nullopt); }
  bool start_array(std::size_t /*size*/) { return open(0); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    path_.back() = name;
    return true;
  }
  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const Json::exception& /*error*/) {
    return false;
  }

 private:
  bool goes_on() {
    if (path_.empty()) return !wanted_.empty();
    if (auto& index = next_index_.back()) path_.back() = std::to_string((*index)++);
    return path_ != wanted_;
  }

  bool open(std::optional<std::size_t> first_index) {
    if (!goes_on()) return false;
    path_.emplace_back();
    next_index_.push_back(first_index);
    return true;
  }

  bool close() {
    path_.pop_back();
    next_index_.pop_back();
    return true;
  }

  const std::vector<std::string>& wanted_;
  std::vector<std::string> path_;
  std::vector<std::optional<std::size_t>> next_index_;  // Absent for an object.
};

// Benchmark programs print non-finite numbers as bare words, which JSON does not have.
std::string with_non_finite_as_null(std::string text) {
  constexpr std::array<std::string_view, 5> words{"NaN", "Infinity", "nan(ind)", "nan", "inf"};
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') at = end_of_string(text, at);
    if (letter != 'N' && letter != 'I' && letter != 'n' && letter != 'i') continue;
    for (const auto word : words) {
      if (text.compare(at, word.size(), word) != 0) continue;
      const std::size_t start = at > copied && text[at - 1] == '-' ? at - 1 : at;
      result.reserve(text.size() + text.size() / 3);  // Growing would hold a third copy.
      result.append(text, copied, start - copied).append("null");
      copied = at + word.size();
      at = copied - 1;
      break;
    }
  }
  if (copied == 0) return text;
  result.append(text, copied);
  return result;
}

// Whether the parser failed because the text ran out, which may be inside a string or a word.
bool stops_short(std::string_view text, std::size_t offset, std::string_view cause) {
  if (contains(cause, "unexpected end of input")) return true;
  if (!starts_with(cause, "not valid") || contains(cause, "expected end of input")) return false;
  const std::string_view rest = text.substr(offset - 1);
  return (offset == text.size() && contains(cause, "invalid string")) ||
         rest.find_first_of("]}") == std::string_view::npos;
}

// The fix for the slips of hand editing, from the last character that the parser read.
std::string_view typing_hint(std::string_view text, std::size_t offset) {
  if (offset == 0) return "";
  const char last = text[offset - 1];
  const std::string_view before = trim(text.substr(0, offset - 1));
  if ((last == '}' || last == ']') && ends_with(before, ",")) return "; remove the last comma";
  if (ends_with(before, "\\")) return "; write a backslash as \\\\";
  if (last == '/' || last == '#') return "; JSON has no comments";
  if (last == '\'' || starts_with(text.substr(offset - 1), "\xE2\x80")) {
    return "; use straight double quotes and plain spaces";
  }
  return "";
}

bool find_path(const Json& from, const Json& target, std::vector<std::string>& path) {
  if (&from == &target) return true;
  if (!from.is_structured()) return false;
  for (const auto& member : from.items()) {
    path.push_back(member.key());
    if (find_path(member.value(), target, path)) return true;
    path.pop_back();
  }
  return false;
}

}  // namespace

std::string_view json_content(std::string_view text) {
  return trim(text.substr(starts_with(text, byte_order_mark) ? byte_order_mark.size() : 0));
}

std::string to_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Document::Document(std::string text, std::string name, Origin origin, std::size_t first_line,
                   const RowSink& sink)
    : text_(std::move(text)), name_(std::move(name)), first_line_(first_line) {
  try {
    if (origin == Origin::program) text_ = with_non_finite_as_null(std::move(text_));
    Builder(*this, origin, sink).build();
  } catch (const std::bad_alloc&) {
    dismantle(root_);
    throw Error("{}: does not fit in memory; split it into several tests", name_);
  } catch (const Error&) {
    dismantle(root_);
    throw;
  }
}

Document::~Document() { dismantle(root_); }

Document::Document(const Path& path, Origin origin)
    : Document(read_file(path), path.string(), origin) {}

Node Document::root() const { return {*this, root_}; }

std::size_t Document::line_at(std::size_t offset) const {
  // The parser has read one character too many after a number, which may be the line's end.
  const auto end = text_.begin() + static_cast<std::ptrdiff_t>(offset > 0 ? offset - 1 : 0);
  return first_line_ + static_cast<std::size_t>(std::count(text_.begin(), end, '\n'));
}

void Document::refuse(std::size_t offset, const std::string& cause) const {
  if (const auto marker = starts_with(text_, "<<<<<<<") ? 0 : text_.find("\n<<<<<<<");
      marker != std::string::npos) {
    throw Error(
        "{}:{}: holds merge-conflict markers; keep one side, then update the baselines if need be",
        name_, line_at(marker + 2));
  }
  const std::string_view content = json_content(text_);
  if (content.empty()) throw Error("{}:{}: is empty", name_, first_line_);
  if (text_.find('\0') < 4) throw Error("{}:1: is not UTF-8 text; save it as UTF-8", name_);
  if (content[0] != '{' && content[0] != '[' && !starts_with(content, "//")) {
    const auto start = static_cast<std::size_t>(content.data() - text_.data());
    throw Error("{}:{}: starts with text that is not JSON: {}; keep other output out of this file",
                name_, line_at(start + 1),
                to_text(content.substr(0, std::min<std::size_t>(content.find('\n'), 60))));
  }
  if (stops_short(text_, offset, cause)) {
    throw Error("{}:{}: is unfinished: the text stops before the JSON is complete", name_,
                line_at(offset));
  }
  throw Error("{}:{}: {}{}", name_, line_at(offset), cause, typing_hint(text_, offset));
}

std::string Document::place_of(const Json& value) const {
  std::vector<std::string> path;
  find_path(root_, value, path);
  const std::size_t offset = PathFinder(text_, path).offset();
  return fmt::format("{}:{}{}{}", name_, line_at(offset), path.empty() ? "" : ": ",
                     join(path, "."));
}

}  // namespace perfband
