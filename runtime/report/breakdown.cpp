#include "report/breakdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace perfband {
namespace {

constexpr std::size_t most_explained = 8;
// A change in time alone is left out below this share of the case's time.
constexpr double least_explained_share = 0.01;

struct ActivityChange {
  double added_seconds;
  bool launched_otherwise;
  std::string text;
};

std::string launches_text(double count) {
  return format_number(count) + (count == 1 ? " launch" : " launches");
}

std::string time_change_text(const Activity& before, const Activity& after) {
  std::string text = fmt::format("{} to {}", format_quantity(before.seconds, "s"),
                                 format_quantity(after.seconds, "s"));
  if (before.seconds > 0) text += " (" + format_change(after.seconds / before.seconds - 1) + ")";
  return text;
}

std::vector<std::string> launch_changes(const Activity& before, const Activity& after) {
  std::vector<std::string> changes;
  if (before.count != after.count) {
    changes.push_back(launches_text(before.count) + " to " + format_number(after.count));
  }
  for (const auto& [key, value] : after.shape) {
    const std::string old_value = fact(before.shape, key);
    if (!old_value.empty() && old_value != value) {
      changes.push_back(fmt::format("{} {} to {}", key, old_value, value));
    }
  }
  return changes;
}

std::string whole_activity_text(const Activity& activity, std::string_view fate) {
  return fmt::format("{}: {}, {} taking {}", activity.name, fate, launches_text(activity.count),
                     format_quantity(activity.seconds, "s"));
}

std::vector<ActivityChange> activity_changes(const std::vector<Activity>& before,
                                             const std::vector<Activity>& after) {
  std::map<std::string, const Activity*> unmatched;
  for (const Activity& activity : before) unmatched[activity.name] = &activity;
  std::vector<ActivityChange> changes;
  for (const Activity& now : after) {
    const auto match = unmatched.extract(now.name);
    if (match.empty()) {
      changes.push_back({now.seconds, true, whole_activity_text(now, "new")});
      continue;
    }
    const Activity& old = *match.mapped();
    const double added = now.seconds - old.seconds;
    std::vector<std::string> parts = launch_changes(old, now);
    const bool only_time = parts.empty();
    if (std::abs(added) > least_explained_share * old.seconds || only_time) {
      parts.push_back(time_change_text(old, now) + (only_time ? ", launched as before" : ""));
    }
    changes.push_back({added, !only_time, now.name + ": " + join(parts, "; ")});
  }
  for (const auto& [name, old] : unmatched) {
    changes.push_back({-old->seconds, true, whole_activity_text(*old, "gone")});
  }
  return changes;
}

}  // namespace

std::vector<std::string> explain_breakdown(const std::vector<Activity>& before,
                                           const std::vector<Activity>& after) {
  // A side without a breakdown is unknown, which must not read as all work being new or gone.
  if (before.empty() || after.empty()) return {};
  double total = 0;
  for (const Activity& activity : before) total += activity.seconds;
  std::vector<ActivityChange> changes = activity_changes(before, after);
  std::stable_sort(changes.begin(), changes.end(), [](const auto& a, const auto& b) {
    return std::abs(a.added_seconds) > std::abs(b.added_seconds);
  });

  // The largest changes get a line whichever their sign, so that a gain can explain a loss.
  const double least = least_explained_share * total;
  std::vector<ActivityChange> shown;
  std::size_t others = 0;
  double others_added = 0;
  for (const ActivityChange& change : changes) {
    const bool stands_out = change.launched_otherwise || std::abs(change.added_seconds) > least;
    if (stands_out && shown.size() < most_explained) {
      shown.push_back(change);
    } else if (change.launched_otherwise || change.added_seconds != 0) {
      ++others;
      others_added += change.added_seconds;
    }
  }
  std::stable_sort(shown.begin(), shown.end(),
                   [](const auto& a, const auto& b) { return a.added_seconds > b.added_seconds; });
  std::vector<std::string> lines;
  lines.reserve(shown.size() + 1);
  for (const ActivityChange& change : shown) lines.push_back(change.text);
  // Hundreds of small changes may be the whole regression.
  if (others > 0 && (shown.size() == most_explained || std::abs(others_added) > least)) {
    lines.push_back(fmt::format("{}{}: {} {} in all", shown.empty() ? "" : "and ",
                                count_of(others, shown.empty() ? "small change" : "more change"),
                                format_quantity(std::abs(others_added), "s"),
                                others_added < 0 ? "less" : "more"));
  }
  return lines;
}

}  // namespace perfband
