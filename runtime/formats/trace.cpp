#include "formats/trace.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"
#include "formats/timeline.hpp"
#include "model/policy.hpp"

namespace perfband {
namespace {

constexpr double microsecond = 1e-6;
// Of calls within spans. Real spans nest a few deep.
constexpr std::size_t most_visits = 200'000'000;
constexpr std::size_t most_activities = 100'000;

using SubjectKind = Timeline::Kind;
using Works = std::vector<const Timeline::Work*>;

// Overlap counts once, and gaps not at all.
double busy_time(Works& works) {
  std::sort(works.begin(), works.end(), [](auto* a, auto* b) { return a->start < b->start; });
  double busy = 0;
  double covered_until = -HUGE_VAL;
  for (const Timeline::Work* work : works) {
    busy += std::clamp(work->start + work->duration - covered_until, 0.0, work->duration);
    covered_until = std::max(covered_until, work->start + work->duration);
  }
  return busy;
}

// The first calls load, compile and tune.
std::size_t warm_up_calls(std::size_t calls) { return calls < 2 ? 0 : 1 + (calls - 1) / 10; }

class TraceCases {
 public:
  TraceCases(Timeline timeline, const std::string& file)
      : timeline_(std::move(timeline)), file_(file) {}

  Measurement read() {
    auto& spans = timeline_.spans;
    auto& calls = timeline_.calls;
    auto& work = timeline_.work;
    std::sort(calls.begin(), calls.end(), [](auto& a, auto& b) { return a.time < b.time; });
    std::sort(work.begin(), work.end(), [](auto& a, auto& b) { return a.call < b.call; });
    std::sort(spans.begin(), spans.end(), [](auto& a, auto& b) { return a.start < b.start; });
    const std::vector<std::int64_t> warm_up = leave_out_warm_up();
    for_each_subject(spans, [&](auto first, auto last) { add_spans(first, last); });
    const bool has_work = !work.empty();
    const auto is_warm_up = [&](const Timeline::Work& item) {
      return std::binary_search(warm_up.begin(), warm_up.end(), item.call);
    };
    work.erase(std::remove_if(work.begin(), work.end(), is_warm_up), work.end());
    for_each_subject(work, [&](auto first, auto last) { add_kernel(first, last); });
    if (cases_.empty()) {
      throw Error("{}: holds no range, operator or kernel of torch.profiler or ONNX Runtime",
                  file_);
    }
    const auto by_name = [](auto& a, auto& b) {
      return std::pair(!starts_with(a.result.name, "range/"), std::string_view(a.longer_name)) <
             std::pair(!starts_with(b.result.name, "range/"), std::string_view(b.longer_name));
    };
    std::stable_sort(cases_.begin(), cases_.end(), by_name);
    number_repeats(cases_);
    Measurement measurement{uniquely_named(std::move(cases_)), {}, notes()};
    name_devices(measurement, timeline_.devices);
    if (!has_launches_ && !has_work && timeline_.untraced_provider.empty()) {
      mark_cpu_run(measurement, "its trace has no work on a device");
    }
    return measurement;
  }

 private:
  using SpanAt = std::deque<Timeline::Span>::const_iterator;
  using WorkAt = std::deque<Timeline::Work>::const_iterator;
  using CallAt = std::deque<Timeline::Call>::const_iterator;

  // Each subject's items come in the order in which they began.
  template <typename Items, typename Action>
  static void for_each_subject(Items& items, Action action) {
    std::sort(items.begin(), items.end(), [](auto& a, auto& b) {
      return std::pair(a.subject, a.start) < std::pair(b.subject, b.start);
    });
    for (auto first = items.cbegin(); first != items.cend();) {
      const auto last = std::find_if(first, items.cend(),
                                     [&](auto& item) { return item.subject != first->subject; });
      action(first, last);
      first = last;
    }
  }

  [[nodiscard]] std::pair<CallAt, CallAt> calls_between(double start, double end) const {
    const auto& calls = timeline_.calls;
    const auto is_before = [](const Timeline::Call& call, double time) { return call.time < time; };
    return {std::lower_bound(calls.begin(), calls.end(), start, is_before),
            std::lower_bound(calls.begin(), calls.end(), end, is_before)};
  }

  [[nodiscard]] std::pair<WorkAt, WorkAt> work_of(const Timeline::Call& call) const {
    return std::equal_range(timeline_.work.begin(), timeline_.work.end(),
                            Timeline::Work{0, 0, call.id, 0},
                            [](auto& a, auto& b) { return a.call < b.call; });
  }

  // Drops the spans that lie inside a warm-up, and returns its calls. A range around it keeps them.
  std::vector<std::int64_t> leave_out_warm_up() {
    auto& spans = timeline_.spans;
    std::vector<std::int64_t> dropped_calls;
    double until = -HUGE_VAL;
    std::size_t kept = 0;
    for (const Timeline::Span span : spans) {
      const double end = span.start + span.duration;
      if (timeline_.subjects[span.subject].kind != SubjectKind::warm_up) {
        if (span.start >= until || end > until) spans[kept++] = span;
      } else if (end > until) {
        const auto [first, last] = calls_between(std::max(span.start, until), end);
        for (auto call = first; call != last; ++call) dropped_calls.push_back(call->id);
        until = end;
      }
    }
    spans.resize(kept);
    std::sort(dropped_calls.begin(), dropped_calls.end());
    return dropped_calls;
  }

  // Nothing if the trace lacks some of it. A range takes every thread's launches, since PyTorch
  // runs a backward pass on a thread of its own.
  std::optional<Works> launched_in(const Timeline::Span& span, bool is_range) {
    // With whole microseconds, a span that ends as it begins can still hold a call.
    const auto [first, last] = calls_between(span.start, span.start + std::max(span.duration, 0.5));
    Works works;
    for (auto call = first; call != last; ++call) {
      if (++visits_ + works.size() > most_visits) {
        throw Error("{}: its ranges overlap past the limit of {} launches in all", file_,
                    most_visits);
      }
      if (!is_range && call->thread != span.thread) continue;
      has_launches_ = has_launches_ || call->must_give_work;
      const auto [begin, end] = work_of(*call);
      if (begin == end && call->must_give_work) return std::nullopt;
      for (auto work = begin; work != end; ++work) works.push_back(&*work);
    }
    visits_ += works.size();
    // A call of the runtime and one of the driver may share their id.
    std::sort(works.begin(), works.end());
    works.erase(std::unique(works.begin(), works.end()), works.end());
    return works;
  }

  void add_spans(const SpanAt& first, const SpanAt& last) {
    const Timeline::Subject& subject = timeline_.subjects[first->subject];
    const bool is_range = subject.kind == SubjectKind::range;
    const std::string name = (is_range ? "range/" : "op/") + subject.name;
    const auto all = static_cast<std::size_t>(last - first);
    std::vector<double> on_device, on_host, launches;
    std::map<std::uint32_t, Activity> shares;
    for (auto span = first + static_cast<std::ptrdiff_t>(warm_up_calls(all)); span != last;
         ++span) {
      auto works = launched_in(*span, is_range);
      if (!works) continue;
      on_host.push_back(span->duration);
      on_device.push_back(busy_time(*works));
      launches.push_back(static_cast<double>(works->size()));
      for (std::size_t index = 0; is_range && index < works->size(); ++index) {
        Activity& share = shares[(*works)[index]->subject];
        share.seconds += (*works)[index]->duration * microsecond;
        ++share.count;
      }
    }
    if (on_host.empty()) {
      return add(failed_case(name,
                             "the trace lacks work that it launched; synchronise with the device "
                             "before the profiler stops"));
    }
    if (median(launches) == 0) {
      // On the host, such an operator is a view or an allocation, or else just a launch.
      const bool has_device = !timeline_.work.empty() || !timeline_.untraced_provider.empty();
      if (subject.kind == SubjectKind::operation && has_device) return;
      return add(timed(name, "trace-host", std::move(on_host), all));
    }
    Case result = timed(name, "trace-device", std::move(on_device), all);
    result.metrics["launches"] = median(launches);
    result.metrics[elapsed_metric] = std::max(*result.median, median(on_host) * microsecond);
    if ((activities_ += shares.size()) > most_activities) {
      throw Error("{}: is past the limit of {} kinds of work over all its ranges; use fewer labels",
                  file_, most_activities);
    }
    result.breakdown = breakdown_of(shares, static_cast<double>(on_host.size()));
    add(std::move(result));
  }

  [[nodiscard]] std::vector<Activity> breakdown_of(const std::map<std::uint32_t, Activity>& shares,
                                                   double samples) const {
    std::map<std::string, Activity> by_name;
    for (const auto& [subject, share] : shares) {
      const std::string& name = timeline_.subjects[subject].name;
      Activity& activity = by_name[name];
      activity.name = name;
      activity.seconds += share.seconds / samples;
      activity.count += share.count;
    }
    std::vector<Activity> breakdown;
    for (auto& [name, activity] : by_name) {
      activity.count /= samples;
      breakdown.push_back(std::move(activity));
    }
    return breakdown;
  }

  void add_kernel(WorkAt first, const WorkAt& last) {
    const Timeline::Subject& subject = timeline_.subjects[first->subject];
    if (subject.kind != SubjectKind::kernel) return;
    const auto all = static_cast<std::size_t>(last - first);
    std::vector<double> times;
    for (first += static_cast<std::ptrdiff_t>(warm_up_calls(all)); first != last; ++first) {
      times.push_back(first->duration);
    }
    add(timed("kernel/" + subject.name, "trace-device", std::move(times), all), subject.grid);
  }

  Case timed(const std::string& name, const char* timer, std::vector<double> times,
             std::size_t calls) {
    Case result;
    result.name = name;
    result.method["timer"] = timer;
    // As for CUDA's events and for CUPTI.
    result.step = timeline_.has_whole_microseconds ? 1.1e-6 : 100e-9;
    // What took less than a step is written as 0.
    for (double& time : times) time = std::max(time * microsecond, time == 0 ? result.step / 2 : 0);
    set_times(result, std::move(times));
    result.metrics = {{"launches", ends_with(timer, "host") ? 0 : 1},
                      {elapsed_metric, *result.median}};
    ++(ends_with(timer, "host") ? host_cases_ : device_cases_);
    if (calls == 1) ++cold_cases_;
    return result;
  }

  // A kernel that is launched with several grids does different work in each.
  void add(Case result, const std::string& grid = "") {
    std::string longer_name = result.name + (grid.empty() ? "" : " grid" + grid);
    cases_.push_back({std::move(result), file_, std::move(longer_name)});
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (!timeline_.untraced_provider.empty()) {
      notes.push_back(fmt::format(
          "the trace has no kernels of {}, so it gives the host's time for whole runs, and none "
          "for that provider's nodes",
          timeline_.untraced_provider));
    } else if (device_cases_ == 0) {
      notes.emplace_back("the trace has no work on a device, so its times are the host's");
    } else if (host_cases_ == 0) {
      notes.emplace_back("the trace's times are the device's");
    } else {
      notes.push_back(fmt::format(
          "the trace's times are the device's, but the host's for {} that launched nothing",
          count_of(host_cases_, "case")));
    }
    if (cold_cases_ > 0) {
      notes.push_back(fmt::format("the trace has {} with one call, whose time includes any warm-up",
                                  count_of(cold_cases_, "case")));
    }
    return notes;
  }

  Timeline timeline_;
  const std::string& file_;
  std::vector<ReadCase> cases_;
  std::size_t visits_ = 0;
  std::size_t activities_ = 0;
  std::size_t host_cases_ = 0;
  std::size_t device_cases_ = 0;
  std::size_t cold_cases_ = 0;
  bool has_launches_ = false;
};

bool has_json_key(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(fmt::format("\"{}\"", key));
  return at != std::string_view::npos && starts_with(trim(text.substr(at + key.size() + 2)), ":");
}

}  // namespace

bool is_trace(Source& source) {
  const std::string_view head = source.head();
  if (starts_with(head, "[")) return has_json_key(head, "ph") && has_json_key(head, "pid");
  return starts_with(head, "{") &&
         (has_json_key(head, "traceEvents") ||
          (has_json_key(head, "schemaVersion") && !has_json_key(head, "benchmarks")));
}

Measurement read_trace(Source& source) {
  return TraceCases(read_timeline(*source.stream(), source.name()), source.name()).read();
}

}  // namespace perfband
