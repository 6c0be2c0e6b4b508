#include "perfband/family.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>

#include "json_text.hpp"

namespace perfband {
namespace {

// Where one registered function lies on its family's axes.
struct Position {
  std::string name;
  std::map<std::string, std::string> texts{};
  std::vector<std::string> number_axes{};
  std::map<std::string, double> floats{};
};

thread_local const Position* running_position = nullptr;

// Registration runs before main(), where an exception would abort with no word of the family.
[[noreturn]] void refuse_family(const std::string& problem) {
  std::fprintf(stderr, "perfband: %s\n", problem.c_str());
  std::exit(2);
}

[[noreturn]] void refuse_axis_of(const std::string& family, const std::string& axis,
                                 const char* problem) {
  refuse_family("the axis '" + axis + "' of " + family + " " + problem);
}

[[noreturn]] void refuse_axis(const std::string& name, const char* kind,
                              const char* adder = "axis") {
  throw std::logic_error("this benchmark has no axis of " + std::string(kind) + " named '" + name +
                         "'; add ." + adder + "(\"" + name + "\", {...}) to its family");
}

template <typename Values>
void require_sound_axis(const std::string& family, const std::vector<std::string>& names,
                        const Values& values, std::set<std::string>& taken) {
  std::string shown;
  const char* problem = names.empty() ? "has no name" : nullptr;
  if (values.empty()) problem = "has no values";
  if (std::set(values.begin(), values.end()).size() < values.size()) problem = "repeats a value";
  for (const std::string& name : names) {
    shown += (shown.empty() ? "" : ", ") + name;
    if (!taken.insert(name).second) problem = "is given twice";
  }
  if (problem != nullptr) refuse_axis_of(family, shown, problem);
}

std::vector<std::string> float_texts(const std::vector<double>& numbers) {
  std::vector<std::string> texts(numbers.size());
  // Fifteen digits give back any that were typed.
  std::transform(numbers.begin(), numbers.end(), texts.begin(),
                 [](double number) { return harness::json_number(number, 15); });
  return texts;
}

// `numbers` is empty for an axis of texts.
std::vector<Position> along(const std::vector<Position>& positions, const std::string& axis,
                            const std::vector<std::string>& texts,
                            const std::vector<double>& numbers = {}) {
  std::vector<Position> product;
  for (const Position& position : positions) {
    for (std::size_t index = 0; index < texts.size(); ++index) {
      Position& added = product.emplace_back(position);
      added.name.append("/").append(axis).append(":").append(texts[index]);
      if (numbers.empty()) added.texts[axis] = texts[index];
      if (!numbers.empty()) added.floats[axis] = numbers[index];
    }
  }
  return product;
}

// The first varies fastest, as in Google Benchmark's ArgsProduct().
detail::Shapes product_of(const std::string& family, const std::vector<detail::Shapes>& axes) {
  detail::Shapes product{{}, {{}}};
  for (const detail::Shapes& axis : axes) {
    product.names.insert(product.names.end(), axis.names.begin(), axis.names.end());
    std::vector<std::vector<std::int64_t>> rows;
    for (const auto& row : axis.rows) {
      if (row.size() != axis.names.size()) {
        refuse_axis_of(family, axis.names[0], "has a shape that lacks one number for each name");
      }
      for (const auto& earlier : product.rows) {
        auto& joined = rows.emplace_back(earlier);
        joined.insert(joined.end(), row.begin(), row.end());
      }
    }
    product.rows = std::move(rows);
  }
  return product;
}

detail::Function at_position(Position position, detail::Function function) {
  return [position = std::move(position), function = std::move(function)](benchmark::State& state) {
    running_position = &position;
    const auto forget = [](const Position** running) { *running = nullptr; };
    const std::unique_ptr<const Position*, decltype(forget)> scope(&running_position, forget);
    function(state);
  };
}

}  // namespace

std::int64_t axis_number(const benchmark::State& state, const std::string& name) {
  if (running_position == nullptr) refuse_axis(name, "numbers");
  const std::vector<std::string>& axes = running_position->number_axes;
  const auto found = std::find(axes.begin(), axes.end(), name);
  if (found == axes.end()) refuse_axis(name, "numbers");
  return state.range(static_cast<std::size_t>(found - axes.begin()));
}

double axis_float(const benchmark::State& /*state*/, const std::string& name) {
  if (running_position == nullptr || running_position->floats.count(name) == 0) {
    refuse_axis(name, "floating-point numbers", "float_axis");
  }
  return running_position->floats.at(name);
}

std::vector<std::int64_t> powers_of_two(int first_exponent, int last_exponent, int step) {
  if (first_exponent < 0 || last_exponent > 62 || first_exponent > last_exponent || step < 1) {
    refuse_family(
        "powers_of_two() takes rising exponents from 0 to 62, as in powers_of_two(10, 20)");
  }
  std::vector<std::int64_t> powers;
  for (std::int64_t exponent = first_exponent; exponent <= last_exponent; exponent += step) {
    powers.push_back(std::int64_t{1} << exponent);
  }
  return powers;
}

const std::string& axis_text(const benchmark::State& /*state*/, const std::string& name) {
  if (running_position == nullptr || running_position->texts.count(name) == 0) {
    refuse_axis(name, "texts");
  }
  return running_position->texts.at(name);
}

namespace detail {

std::vector<std::string> split_spelling(const char* spelling, std::size_t count) {
  std::vector<std::string> names(1);
  int depth = 0;
  for (const char* at = spelling; *at != '\0'; ++at) {
    const bool shift =
        (*at == '<' && at[1] == '<') || (at > spelling && *at == '<' && at[-1] == '<');
    if (*at == '(' || (*at == '<' && !shift)) ++depth;
    if (*at == ')' || *at == '>') --depth;
    if (*at == ',' && depth == 0) {
      names.emplace_back();
    } else if (*at != ' ' || !names.back().empty()) {
      names.back() += *at;
    }
  }
  if (names.size() != count) {
    refuse_family("cannot name each choice in '" + std::string(spelling) +
                  "'; list them one by one, with an alias for any that holds an operator");
  }
  return names;
}

Family::Family(RunCase run_case, std::string name, Function function)
    : run_case_(run_case), instances_{{std::move(name), std::move(function)}} {}

Family& Family::axis(std::string name, const std::vector<std::int64_t>& numbers) {
  Shapes& axis = number_axes_.emplace_back(Shapes{{std::move(name)}, {}});
  for (const std::int64_t number : numbers) axis.rows.push_back({number});
  return *this;
}

Family& Family::float_axis(std::string name, std::vector<double> numbers) {
  float_axes_.emplace_back(std::move(name), std::move(numbers));
  return *this;
}

Family& Family::shapes(std::initializer_list<const char*> names,
                       std::initializer_list<std::vector<std::int64_t>> rows) {
  number_axes_.push_back({std::vector<std::string>(names.begin(), names.end()), rows});
  return *this;
}

Family& Family::axis(std::string name, std::initializer_list<std::int64_t> numbers) {
  return axis(std::move(name), std::vector(numbers));
}

Family& Family::axis(std::string name, std::initializer_list<const char*> texts) {
  text_axes_.emplace_back(std::move(name), std::vector<std::string>(texts.begin(), texts.end()));
  return *this;
}

Registration::Registration(const Family& family) {
  const std::string& family_name = family.instances_.at(0).first;
  std::set<std::string> taken;
  for (const auto& [axis, texts] : family.text_axes_)
    require_sound_axis(family_name, {axis}, texts, taken);
  for (const auto& [axis, numbers] : family.float_axes_) {
    require_sound_axis(family_name, {axis}, float_texts(numbers), taken);
  }
  for (const Shapes& axis : family.number_axes_)
    require_sound_axis(family_name, axis.names, axis.rows, taken);
  const Shapes shapes = product_of(family_name, family.number_axes_);
  for (const auto& [name, function] : family.instances_) {
    std::vector<Position> positions{{name, {}, shapes.names}};
    for (const auto& [axis, texts] : family.text_axes_) positions = along(positions, axis, texts);
    for (const auto& [axis, numbers] : family.float_axes_) {
      positions = along(positions, axis, float_texts(numbers), numbers);
    }
    for (const Position& position : positions) {
      auto* added = register_case(family.run_case_, position.name, at_position(position, function));
      if (shapes.names.empty()) continue;
      added->ArgNames(shapes.names);
      for (const auto& row : shapes.rows) added->Args(row);
    }
  }
}

}  // namespace detail
}  // namespace perfband
