// What a trace says, whichever profiler wrote it. Times are microseconds after its first event.
#pragma once

#include <cstdint>
#include <deque>
#include <istream>
#include <set>
#include <string>
#include <vector>

namespace perfband {

struct Timeline {
  enum class Kind {
    range,           ///< A label that the user gave, or a whole step.
    warm_up,         ///< A label that says so.
    operation,       ///< It is no case if it launched nothing while others did.
    host_operation,  ///< One that the engine placed on the CPU.
    kernel,
    transfer,
  };

  /// What recurs: a range, or an operator or a kernel with its shapes.
  struct Subject {
    Kind kind;
    std::string name;
    std::string grid;
  };

  /// One call of a range or an operator, on the host.
  struct Span {
    double start;
    double duration;
    std::uint32_t subject;
    std::uint32_t thread;
  };

  /// A call of the device's API.
  struct Call {
    double time;
    std::int64_t id;
    std::uint32_t thread;
    bool must_give_work;
  };

  /// A kernel, copy or memset on the device.
  struct Work {
    double start;
    double duration;
    std::int64_t call;
    std::uint32_t subject;
  };

  std::vector<Subject> subjects;
  std::deque<Span> spans;
  std::deque<Call> calls;
  std::deque<Work> work;

  std::set<std::string> devices;  ///< Those that did work, as far as the trace names them.
  std::string untraced_provider;  ///< One of ONNX Runtime's that is not the CPU.
  bool has_whole_microseconds = true;
};

/// Throws Error for a trace that is unfinished, malformed or past a limit.
Timeline read_timeline(std::istream& text, const std::string& name);

}  // namespace perfband
