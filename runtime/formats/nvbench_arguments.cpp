#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/nvbench.hpp"

namespace perfband {
namespace {

using Words = std::vector<std::string>;

// NVBench applies an option to the --benchmark before it, or to all where there is none.
struct NvbenchOptions {
  Words for_all;
  std::vector<Words> groups;  // Each starts with --benchmark and a name.
};

NvbenchOptions split_nvbench_options(const Words& words) {
  NvbenchOptions options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = std::next(word);
    const bool picks_device = *word == "--devices" || *word == "--device" || *word == "-d";
    if (picks_device && (value == words.end() || *value != "0")) {
      throw Error(
          "a test runs on one GPU, which names its profile; remove {} from ARGS, and choose the "
          "GPU with CUDA_VISIBLE_DEVICES",
          *word);
    }
    if (*word == "--profile") {
      throw Error("--profile takes one sample with no warm-up; remove it from ARGS");
    }
    if (*word == "--benchmark" || *word == "-b") {
      if (value == words.end()) throw Error("{} in ARGS needs a benchmark's name", *word);
      options.groups.emplace_back();
    }
    (options.groups.empty() ? options.for_all : options.groups.back()).push_back(*word);
  }
  return options;
}

// NVBench takes a name such as "2d_copy" for the index 2.
bool reads_as_index(const std::string& name) {
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0;
}

void keep_benchmarks(const Words& names, std::vector<Words>& groups) {
  if (groups.empty()) {
    for (const auto& name : names) {
      const Words group{"--benchmark", name};
      if (std::find(groups.begin(), groups.end(), group) == groups.end()) groups.push_back(group);
    }
    return;
  }
  const auto unwanted = [&](const Words& group) {
    return !reads_as_index(group[1]) && std::count(names.begin(), names.end(), group[1]) == 0;
  };
  groups.erase(std::remove_if(groups.begin(), groups.end(), unwanted), groups.end());
  if (groups.empty()) {
    throw Error("ARGS selects none of the benchmarks {}; use FILTER or --benchmark, not both",
                join(names, ", "));
  }
}

}  // namespace

std::vector<std::string> nvbench_arguments(const RunRequest& request,
                                           const std::vector<std::string>& user_arguments) {
  NvbenchOptions options = split_nvbench_options(user_arguments);
  if (!request.filter.empty()) {
    keep_benchmarks(split_lines(replace_all(request.filter, "|", "\n")), options.groups);
  }
  const Words& suspects = request.selectors;
  if (!suspects.empty() && std::none_of(suspects.begin(), suspects.end(), reads_as_index)) {
    keep_benchmarks(suspects, options.groups);
  }
  // The user's come first, because an interpreter needs its script there.
  Words arguments = options.for_all;
  arguments.insert(arguments.end(), {"--devices", "0", "--jsonbin", request.output.string()});
  for (const Words& group : options.groups) {
    arguments.insert(arguments.end(), group.begin(), group.end());
  }
  return arguments;
}

}  // namespace perfband
