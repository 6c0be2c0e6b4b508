#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace perfband {

/// Unusable input or usage. The message names the place and the fix; the exit status is 2.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

/// A benchmark that crashed, hung or left no usable output; the exit status is 1.
class RunFailure : public Error {
 public:
  using Error::Error;
};

}  // namespace perfband
