#include "formats/trace_stream.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"
#include "json/limits.hpp"

namespace perfband {
namespace {

constexpr std::size_t most_values_in_an_event = 200'000;
constexpr std::size_t longest_value = 8 * mebibyte;

bool is_read_argument(std::string_view key) {
  static constexpr std::array<std::string_view, 11> read{
      "correlation", "device",      "grid",      "Input Dims", "Input type",      "provider",
      "op_name",     "parent_name", "cache_key", "grid_x",     "input_type_shape"};
  return std::find(read.begin(), read.end(), key) != read.end();
}

// Takes nlohmann's parser events. It builds the list of devices and each event, and skips the rest.
// The parser reads through its stream buffer, which refuses a string too long to hold.
class EventCutter : private std::streambuf {
 public:
  EventCutter(std::istream& text, const std::string& name,
              const std::function<void(const Json&)>& take)
      : text_(text), name_(name), take_(take) {}

  Json read() {
    std::istream stream(this);
    Json::sax_parse(stream, this);
    return std::move(devices_);
  }

  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(std::int64_t value) { return put(value); }
  bool number_unsigned(std::uint64_t value) { return put(value); }
  bool number_float(double value, const std::string& /*text*/) { return put(value); }
  bool string(std::string& value) { return put(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }

  bool start_object(std::size_t /*size*/) {
    if (events_depth_ == 0 || open_.size() != events_depth_) return open(Json::value_t::object);
    values_ = 0;
    open_.push_back(&(event_ = Json::object()));
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    const bool in_root = open_.size() == 1 && events_depth_ == 0;
    if (in_root && key_ == "deviceProperties") {
      open_.push_back(&(devices_ = Json::array()));
      return true;
    }
    if (open_.empty() || (in_root && key_ == "traceEvents")) events_depth_ = open_.size() + 1;
    return open(Json::value_t::array);
  }

  bool end_object() {
    if (open_.back() == &event_) take_(event_);
    open_.pop_back();
    return true;
  }

  bool end_array() {
    if (open_.size() == events_depth_) events_depth_ = 0;
    open_.pop_back();
    return true;
  }

  bool key(std::string& name) {
    key_ = name;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) {
    const std::string what = error.what();
    if (contains(what, "unexpected end of input") || contains(what, "missing closing quote")) {
      throw Error("{}: is unfinished: the text stops before the JSON is complete", name_);
    }
    throw Error("{}: is no valid trace: {}", name_, what.substr(what.find("] ") + 2, 200));
  }

 private:
  int_type underflow() override {
    if ((bytes_of_value_ += buffer_.size()) > longest_value) {
      throw Error("{}: has a value that is past the limit of {} MiB", name_,
                  longest_value / mebibyte);
    }
    text_.read(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    setg(buffer_.data(), buffer_.data(), buffer_.data() + text_.gcount());
    return text_.gcount() == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_[0]);
  }

  // Where the next value goes; nowhere if it is skipped.
  Json* slot() {
    bytes_of_value_ = 0;
    Json* parent = open_.empty() ? nullptr : open_.back();
    if (parent == nullptr) return nullptr;
    const bool in_arguments = events_depth_ != 0 && open_.size() == events_depth_ + 2;
    if (in_arguments && !(parent->is_object() && is_read_argument(key_))) return nullptr;
    if (++values_ > most_values_in_an_event) {
      throw Error("{}: has an event that is past the limit of {} values; profile without shapes",
                  name_, most_values_in_an_event);
    }
    return parent->is_array() ? &parent->emplace_back() : &(*parent)[key_];
  }

  template <typename Value>
  bool put(const Value& value) {
    if (Json* place = slot()) *place = value;
    return true;
  }

  bool open(Json::value_t type) {
    if (open_.size() == max_json_depth) throw Error("{}: {}", name_, too_many_levels());
    Json* place = slot();
    if (place != nullptr) *place = type;
    open_.push_back(place);
    return true;
  }

  std::istream& text_;
  std::vector<char> buffer_ = std::vector<char>(65536);
  std::size_t bytes_of_value_ = 0;
  Json devices_;
  const std::string& name_;
  const std::function<void(const Json&)>& take_;
  std::vector<Json*> open_;       // Null for what is skipped.
  std::size_t events_depth_ = 0;  // Of the list of events, while it is open.
  std::string key_;
  Json event_;
  std::size_t values_ = 0;
};

}  // namespace

Json stream_trace(std::istream& text, const std::string& name,
                  const std::function<void(const Json& event)>& take) {
  return EventCutter(text, name, take).read();
}

}  // namespace perfband
