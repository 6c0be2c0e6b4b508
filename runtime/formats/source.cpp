#include "formats/source.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "json/limits.hpp"

namespace perfband {
namespace {

constexpr std::ptrdiff_t max_json_lines = 1'000'000;
constexpr auto from_program = Document::Origin::program;

const Json& null_json() {
  static const Json nothing;
  return nothing;
}

// Only llama-bench writes one object a line. In any other file, a second document is a fault.
bool is_json_lines(std::string_view text) {
  const std::string_view content = json_content(text);
  const auto end = content.find('\n');
  if (end == std::string_view::npos) return false;
  const std::string_view first = trim(content.substr(0, end));
  return starts_with(first, "{") && ends_with(first, "}") && contains(first, "\"n_prompt\"");
}

}  // namespace

Source::Source(std::string text, std::string name, Path file, const ReadOptions& options)
    : text_(std::move(text)),
      name_(std::move(name)),
      file_(std::move(file)),
      options_(options),
      starts_as_json_(json_content(text_).find_first_of("{[") == 0) {}

std::string_view Source::other_text() const {
  return starts_as_json_ ? std::string_view() : std::string_view(text_);
}

std::string_view Source::head() const { return json_content(text_).substr(0, head_bytes); }

std::unique_ptr<std::istream> Source::stream() const {
  if (file_ == "-") return std::make_unique<std::istringstream>(text_);
  return std::make_unique<std::ifstream>(file_, std::ios::binary);
}

const Json& Source::json() { return starts_as_json_ ? root().json() : null_json(); }

const Json& Source::first_item(const char* key) {
  const Json* list = &json();
  if (key != nullptr) list = list->contains(key) ? &list->at(key) : &null_json();
  return list->is_array() && !list->empty() ? list->front() : null_json();
}

Node Source::root() {
  if (documents_.empty()) parse();
  return documents_.front().root();
}

std::vector<Node> Source::rows() {
  if (root().json().is_array()) return root().items();
  std::vector<Node> roots;
  roots.reserve(documents_.size());
  for (const Document& document : documents_) roots.push_back(document.root());
  return roots;
}

GoogleReader* Source::streamed_rows() {
  root();
  return google_ ? &*google_ : nullptr;
}

void Source::parse() {
  if (std::error_code absent; std::filesystem::is_directory(file_, absent)) {
    throw Error("{}: is a folder; name a result file", name_);
  }
  if (is_json_lines(text_)) return parse_lines();
  bool is_first = true;
  const auto take_row = [&](const Node& row) {
    if (std::exchange(is_first, false) && row.json().contains("real_time")) google_.emplace();
    return google_ && google_->add(row);
  };
  documents_.emplace_back(std::move(text_), name_, from_program, 1,
                          RowSink{"benchmarks", take_row});
}

void Source::parse_lines() {
  if (std::count(text_.begin(), text_.end(), '\n') > max_json_lines) {
    throw Error("{}: is past the limit of {} lines; split it into several tests", name_,
                max_json_lines);
  }
  check_json_limits(text_, name_);
  std::string_view rest = text_;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (json_content(line).empty()) continue;
    documents_.emplace_back(std::string(line), name_, from_program, number);
  }
}

}  // namespace perfband
