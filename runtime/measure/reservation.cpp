#include "measure/reservation.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "measure/profile.hpp"
#include "os/environment.hpp"

namespace perfband {
namespace {

// CTest's ids hold only lower-case letters, digits and '_', so "GPU-ab12-cd" is "gpu_ab12_cd".
std::string allocated_gpu() {
  const std::string allocation = environment("CTEST_RESOURCE_GROUP_0_GPUS");
  if (!starts_with(allocation, "id:")) return "";
  std::string id = replace_all(allocation.substr(3, allocation.find(',') - 3), "_", "-");
  if (starts_with(id, "gpu-")) return "GPU" + id.substr(3);
  if (starts_with(id, "mig-")) return "MIG" + id.substr(3);

  // An index counts within the devices that a scheduler has already made visible.
  const auto visible = split_lines(replace_all(environment("CUDA_VISIBLE_DEVICES"), ",", "\n"));
  for (std::size_t index = 0; index < visible.size(); ++index) {
    if (id == std::to_string(index)) return std::string(trim(visible[index]));
  }
  if (visible.empty()) return id;
  throw Error("CTest allocated GPU {}, but CUDA_VISIBLE_DEVICES has {}; correct the resource file",
              id, count_of(visible.size(), "device"));
}

}  // namespace

Reservation::Reservation(TestKind kind) {
  const std::string gpu = kind == TestKind::gpu ? allocated_gpu() : "";
  const bool shares = kind == TestKind::kernels || !gpu.empty();
  machine_.emplace("machine", shares ? MachineLock::Mode::shared : MachineLock::Mode::exclusive);
  if (gpu.empty()) return;
  set_environment("CUDA_VISIBLE_DEVICES", gpu);
  gpu_.emplace("gpu-" + profile_slug(gpu), MachineLock::Mode::exclusive);
}

}  // namespace perfband
