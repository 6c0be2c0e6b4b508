// One registration over lists of types and named values. The manual is docs/cuda.md.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "perfband/registration.hpp"

namespace perfband {

/// The choices for one template parameter. Make it with PERFBAND_TYPES or PERFBAND_CONSTANTS.
template <typename... Choices>
struct Types {
  const char* spelling;  ///< As typed, so that case names do not depend on the compiler.
};

/// The running case's value on an axis of its family. An unknown axis makes the case an error.
std::int64_t axis_number(const benchmark::State& state, const std::string& name);
double axis_float(const benchmark::State& state, const std::string& name);
const std::string& axis_text(const benchmark::State& state, const std::string& name);

/// For an axis: powers_of_two(10, 14, 2) is 1024, 4096 and 16384.
std::vector<std::int64_t> powers_of_two(int first_exponent, int last_exponent, int step = 1);

namespace detail {

template <typename Type>
struct Choice {
  using type = Type;
};

template <auto... values>
using Constants = Types<std::integral_constant<decltype(values), values>...>;

/// "a, b<c, d>" gives "a" and "b<c, d>". It ends the program unless there are `count`.
std::vector<std::string> split_spelling(const char* spelling, std::size_t count);

/// One axis of numbers, or several that vary together.
struct Shapes {
  std::vector<std::string> names;
  std::vector<std::vector<std::int64_t>> rows;
};

/// Collects a family's functions and axes, until a Registration takes it.
class Family {
 public:
  Family(RunCase run_case, std::string name, Function function);

  /// `instantiate` takes a Choice from each list, and gives the function for them.
  template <typename Instantiate, typename... Choices, typename... Lists>
  Family(RunCase run_case, const std::string& name, Instantiate instantiate,
         Types<Choices...> first, Lists... rest)
      : run_case_(run_case) {
    add_instances(name + "<", instantiate, first, rest...);
  }

  /// Adds "/name:value" to each case's name. state.range() also gives the numbers, in order.
  Family& axis(std::string name, const std::vector<std::int64_t>& numbers);
  Family& axis(std::string name, std::initializer_list<std::int64_t> numbers);
  Family& axis(std::string name, std::initializer_list<const char*> texts);
  Family& float_axis(std::string name, std::vector<double> numbers);

  /// Axes of numbers that vary together: shapes({"M", "N"}, {{64, 8}, {128, 32}}) is two cases.
  Family& shapes(std::initializer_list<const char*> names,
                 std::initializer_list<std::vector<std::int64_t>> rows);

 private:
  friend class Registration;

  template <typename Instantiate, typename... Choices, typename... Lists>
  void add_instances(const std::string& start, Instantiate instantiate, Types<Choices...> first,
                     Lists... rest) {
    const std::vector<std::string> names = split_spelling(first.spelling, sizeof...(Choices));
    std::size_t index = 0;
    (add_choice<Choices>(start + names[index++], instantiate, rest...), ...);
  }

  template <typename Type, typename Instantiate, typename... Lists>
  void add_choice(const std::string& start, Instantiate instantiate, Lists... rest) {
    if constexpr (sizeof...(Lists) == 0) {
      instances_.emplace_back(start + ">", instantiate(Choice<Type>()));
    } else {
      const auto bound = [=](auto... later) { return instantiate(Choice<Type>(), later...); };
      add_instances(start + ", ", bound, rest...);
    }
  }

  RunCase run_case_;
  std::vector<std::pair<std::string, Function>> instances_;
  std::vector<Shapes> number_axes_;
  std::vector<std::pair<std::string, std::vector<double>>> float_axes_;
  std::vector<std::pair<std::string, std::vector<std::string>>> text_axes_;
};

/// Registers every combination in a family.
class Registration {
 public:
  Registration(const Family& family);  // NOLINT(google-explicit-constructor): the macros assign it.
};

}  // namespace detail
}  // namespace perfband

#define PERFBAND_TYPES(...) (::perfband::Types<__VA_ARGS__>{#__VA_ARGS__})

/// Compile-time values, which the template is given as std::integral_constant types.
#define PERFBAND_CONSTANTS(...) (::perfband::detail::Constants<__VA_ARGS__>{#__VA_ARGS__})

#define PERFBAND_DETAIL_FAMILY(...)                                                    \
  [[maybe_unused]] static const ::perfband::detail::Registration PERFBAND_DETAIL_NAME( \
      __COUNTER__) = ::perfband::detail::Family(__VA_ARGS__)

#define PERFBAND_DETAIL_TYPED_FAMILY(run_case, function, ...) \
  PERFBAND_DETAIL_FAMILY(                                     \
      run_case, #function,                                    \
      [](auto... choices) -> void (*)(::benchmark::State&) {  \
        return function<typename decltype(choices)::type...>; \
      },                                                      \
      __VA_ARGS__)
