#include <algorithm>
#include <cctype>

#include "cards/device.hpp"
#include "cli/command.hpp"
#include "json/document.hpp"

namespace perfband {
namespace {

// CTest allows only lower-case letters, digits and underscores in an id.
std::string resource_id(std::string uuid) {
  std::transform(uuid.begin(), uuid.end(), uuid.begin(), [](unsigned char letter) {
    return letter == '-' ? '_' : static_cast<char>(std::tolower(letter));
  });
  return uuid;
}

Json resource_spec(const std::vector<Gpu>& gpus) {
  Json slots = Json::array();
  for (const Gpu& gpu : gpus) {
    if (gpu.name != gpus.front().name) {
      throw Error(
          "this machine has both '{}' and '{}', so a test would meet either profile by chance; "
          "choose cards of one model with CUDA_VISIBLE_DEVICES",
          gpus.front().name, gpu.name);
    }
    slots.push_back({{"id", resource_id(gpu.uuid)}, {"slots", 1}});
  }
  return {{"version", {{"major", 1}, {"minor", 0}}}, {"local", Json::array({{{"gpus", slots}}})}};
}

Action define_gpus(Arguments& /*arguments*/) {
  return [] {
    const GpuProbe probe = probe_gpu();
    if (!probe.gpu) throw Error("{}; run this on the machine that has the GPUs", probe.absence);
    fmt::print("{}\n", resource_spec(list_gpus()).dump(2));
    return exit_status::passed;
  };
}

const Command gpus_command("gpus", "List this machine's GPUs for ctest --resource-spec-file",
                           define_gpus);

}  // namespace
}  // namespace perfband
