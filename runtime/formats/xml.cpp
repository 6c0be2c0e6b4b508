#include "formats/xml.hpp"

#include <expat.h>

#include <memory>
#include <new>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/files.hpp"

namespace perfband {
namespace {

constexpr std::size_t max_xml_depth = 64;
constexpr std::size_t max_xml_items = 2'000'000;  // Elements and attributes.
constexpr std::size_t kept_text_bytes = 300;

class XmlBuilder {
 public:
  XmlBuilder() : parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* tag, const char** pairs) { of(self).open(tag, pairs); },
        [](void* self, const char* /*tag*/) { of(self).open_.pop_back(); });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      std::string& kept = of(self).open_.back()->text;
      const std::string_view more(text, static_cast<std::size_t>(size));
      if (!kept.empty() || !trim(more).empty())
        kept += more.substr(0, kept_text_bytes - kept.size());
    });
    // Its entities could make a small file grow without end.
    XML_SetStartDoctypeDeclHandler(parser_.get(),
                                   [](void* self, const char*, const char*, const char*, int) {
                                     of(self).stop("has a DOCTYPE, which no result file has");
                                   });
  }

  XmlElement build(std::string_view text, const std::string& name) {
    do {
      const std::string_view part = text.substr(0, 16 * mebibyte);
      text.remove_prefix(part.size());
      if (XML_Parse(parser_.get(), part.data(), static_cast<int>(part.size()),
                    text.empty() ? 1 : 0) != XML_STATUS_OK) {
        throw Error("{}:{}: {}", name, line(), cause());
      }
    } while (!text.empty());
    return std::move(top_.children.at(0));
  }

 private:
  static XmlBuilder& of(void* self) { return *static_cast<XmlBuilder*>(self); }
  [[nodiscard]] std::size_t line() const { return XML_GetCurrentLineNumber(parser_.get()); }

  // An exception must not pass through the library's C code.
  void stop(std::string problem) {
    problem_ = std::move(problem);
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  void open(const char* tag, const char** pairs) {
    XmlElement& element = open_.back()->children.emplace_back();
    open_.push_back(&element);
    element.name = tag;
    element.line = line();
    for (++items_; *pairs != nullptr && items_ <= max_xml_items; pairs += 2, ++items_) {
      element.attributes[pairs[0]] = pairs[1];
    }
    if (open_.size() > max_xml_depth + 1) {
      stop(fmt::format("nested deeper than the limit of {} levels", max_xml_depth));
    } else if (items_ > max_xml_items) {
      stop(
          fmt::format("holds more than the limit of {} elements and attributes; split it into "
                      "several tests",
                      max_xml_items));
    }
  }

  [[nodiscard]] std::string cause() const {
    switch (const XML_Error code = XML_GetErrorCode(parser_.get())) {
      case XML_ERROR_ABORTED:
        return problem_;
      case XML_ERROR_NO_ELEMENTS:
      case XML_ERROR_UNCLOSED_TOKEN:
      case XML_ERROR_PARTIAL_CHAR:
        return "is unfinished: the text stops before the XML is complete";
      case XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return "goes on after its first XML document, as when several processes or runs write one "
               "file; let only one write, and keep other output out of it";
      default:
        return fmt::format("not valid XML: {}; keep other output out of this file",
                           XML_ErrorString(code));
    }
  }

  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_;
  XmlElement top_;
  std::vector<XmlElement*> open_{&top_};
  std::size_t items_ = 0;
  std::string problem_;
};

}  // namespace

XmlElement parse_xml(std::string_view text, const std::string& name) {
  return XmlBuilder().build(text, name);
}

}  // namespace perfband
