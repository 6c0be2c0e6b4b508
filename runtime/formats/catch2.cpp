#include "formats/catch2.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"
#include "formats/xml.hpp"

namespace perfband {
namespace {

const XmlElement* child_named(const XmlElement& parent, std::string_view name) {
  const auto found = std::find_if(parent.children.begin(), parent.children.end(),
                                  [&](const XmlElement& child) { return child.name == name; });
  return found == parent.children.end() ? nullptr : &*found;
}

// The first thing that went wrong in a test case or one of its parts; "" if nothing did.
std::string catch2_failure(const XmlElement& element) {
  const auto located = [&](std::string_view text) {
    return fmt::format("{}:{}: {}", Path(fact(element.attributes, "filename")).filename().string(),
                       fact(element.attributes, "line"), trim(text));
  };
  if (element.name == "failed") return fact(element.attributes, "message");
  if (element.name == "Exception" || element.name == "FatalErrorCondition" ||
      element.name == "Failure") {
    return located(element.text);
  }
  for (const XmlElement& child : element.children) {
    if (std::string failure = catch2_failure(child); !failure.empty()) return failure;
  }
  const XmlElement* original = child_named(element, "Original");
  const bool failed = original != nullptr && fact(element.attributes, "success") == "false";
  return failed ? located(original->text) : "";
}

Case catch2_benchmark(const XmlElement& element, const std::string& name) {
  // Catch2 2 counts the test case as passed all the same.
  if (const XmlElement* failed = child_named(element, "failed")) {
    return failed_case(name, "it threw: " + fact(failed->attributes, "message"));
  }
  const XmlElement* mean = child_named(element, "mean");
  const auto nanoseconds = parse_number(mean == nullptr ? "" : fact(mean->attributes, "value"));
  Case result;
  result.name = name;
  set_reported_time(result, nanoseconds.value_or(NAN) / 1e9, "mean");
  const double samples = parse_number(fact(element.attributes, "samples")).value_or(0);
  if (result.median && samples >= 1 && samples < 1e15) {
    result.sample_count = static_cast<std::size_t>(samples);
  }
  return result;
}

// The benchmarks after it are not listed, so it stands for them.
Case catch2_skip(const XmlElement& element, const std::string& name) {
  Case result = failed_case(name, std::string(trim(element.text)));
  result.status = Status::skipped;
  return result;
}

class Catch2Reader {
 public:
  explicit Catch2Reader(const std::string& file) : file_(file) {}

  // Version 2 has a Group around its test cases.
  void add_tests(const XmlElement& parent) {
    for (const XmlElement& child : parent.children) {
      if (child.name == "Group") add_tests(child);
      if (child.name == "TestCase") add_test(child);
    }
  }

  std::vector<Case> finish() { return uniquely_named(std::move(cases_)); }

 private:
  void add(Case result, const XmlElement& element) {
    cases_.push_back({std::move(result), fmt::format("{}:{}", file_, element.line), ""});
  }

  void add_benchmarks(const XmlElement& parent, const std::string& path) {
    for (const XmlElement& child : parent.children) {
      const auto name = [&] {
        return path + "/" + std::string(trim(fact(child.attributes, "name")));
      };
      if (child.name == "Section") add_benchmarks(child, name());
      if (child.name == "BenchmarkResults") add(catch2_benchmark(child, name()), child);
      if (child.name == "Skip") add(catch2_skip(child, path), child);
    }
  }

  // A time of code that gave a wrong answer is no measurement.
  void add_test(const XmlElement& test) {
    const std::string name(trim(fact(test.attributes, "name")));
    const std::size_t first = cases_.size();
    add_benchmarks(test, name);
    // A test runs again for each section and each generated value, and the two look alike. They
    // may do different work, so they are not pooled.
    number_repeats(cases_, first);
    const XmlElement* outcome = child_named(test, "OverallResult");
    const std::string failure = catch2_failure(test);
    const std::string tags = fact(test.attributes, "tags");
    const bool is_excused = contains(tags, "[!mayfail]") || contains(tags, "[!shouldfail]");
    if (outcome != nullptr && fact(outcome->attributes, "success") == "true" &&
        !(is_excused && !failure.empty() && cases_.size() > first)) {
      return;
    }
    const std::string message = "its test case failed" + (failure.empty() ? "" : ": " + failure);
    if (cases_.size() == first) add(failed_case(name, message), test);
    for (std::size_t index = first; index < cases_.size(); ++index) {
      Case& item = cases_[index].result;
      if (item.status != Status::error) item = failed_case(item.name, message);
    }
  }

  const std::string& file_;
  std::vector<ReadCase> cases_;
};

}  // namespace

bool is_catch2(Source& source) {
  const std::string_view content = json_content(source.other_text());
  return starts_with(content, "<") && !starts_with(content, "<<");
}

Measurement read_catch2(Source& source) {
  const XmlElement root = parse_xml(source.other_text(), source.name());
  if (root.name != "Catch" && root.name != "Catch2TestRun") {
    throw Error("{}:{}: is XML of <{}>, not of Catch2's benchmarks; run Catch2 with --reporter xml",
                source.name(), root.line, root.name);
  }
  Catch2Reader reader(source.name());
  reader.add_tests(root);
  return {reader.finish(), {}, {}};
}

std::vector<std::string> catch2_arguments(const RunRequest& request,
                                          const std::vector<std::string>& user_arguments) {
  std::vector<std::string> arguments = user_arguments;
  const auto names_reporter = [](const std::string& word) {
    return word == "-r" || starts_with(word, "-r=") || starts_with(word, "--reporter");
  };
  if (std::none_of(arguments.begin(), arguments.end(), names_reporter)) {
    arguments.insert(arguments.end(), {"--reporter", "xml"});
  }
  arguments.insert(arguments.end(), {"--out", request.output.string()});
  return arguments;
}

}  // namespace perfband
