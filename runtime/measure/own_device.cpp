#include "measure/own_device.hpp"

#include "base/text.hpp"
#include "json/document.hpp"
#include "os/environment.hpp"
#include "os/supervision.hpp"

namespace perfband {
namespace {

[[noreturn]] void fail_with_no_answer(const Program& program) {
  // A plain run tells a crash, an empty run or a case's error in the usual words.
  for (const Case& item : program.run({}, 1).cases) {
    if (item.status == Status::error) {
      throw RunFailure("no case reached its device; '{}' failed: {}", item.name, item.message);
    }
  }
  throw RunFailure(
      "no case called the measure() of perfband::vulkan, webgpu or sycl, so the device is unknown; "
      "call it, or remove that library or OWN_DEVICE from add_perf_test");
}

}  // namespace

DeviceAnswer ask_for_device(const Program& program) {
  forget_inherited_flags();
  const ScratchFolder scratch;
  const Path file = scratch.path() / "device.json";
  Launch asking = program.launch(scratch.path() / "output.json", {}, 1);
  asking.environment.push_back("PERFBAND_DEVICE_FILE=" + file.string());
  Process(asking).wait();
  kill_leftover_processes(0);
  if (!std::filesystem::exists(file)) fail_with_no_answer(program);

  const Document document(read_file(file), "the benchmark's description of its device",
                          Document::Origin::program);
  const Node answer = document.root();
  if (answer.find("absence")) return {std::nullopt, answer.text_at("absence")};
  const OwnDevice device{answer["name"].text(), answer.text_at("driver"),
                         answer.flag_at("software")};
  const std::string card(trim(environment("PERFBAND_GPU_PROFILE")));
  if (device.is_software && !card.empty()) {
    return {std::nullopt, fmt::format("PERFBAND_GPU_PROFILE names {}, but the program fell back "
                                      "to the software driver {}",
                                      card, device.name)};
  }
  return {device, ""};
}

void expect_device(const OwnDevice& device) { set_environment("PERFBAND_DEVICE", device.name); }

void match_devices(const OwnDevice& device, Sides& sides) {
  DeviceAnswer other;
  sides.with_partner([&](const Program& partner) {
    other = ask_for_device(partner);
    if (!other.device) throw RunFailure("it has no device: {}", other.absence);
    if (other.device->name != device.name) {
      throw RunFailure("it runs on {}, and the change on {}", other.device->name, device.name);
    }
  });
  if (device.is_software && other.device && !other.device->is_software) {
    throw RunFailure("the change fell back to the software driver {}; before it, this ran on {}",
                     device.name, other.device->name);
  }
}

}  // namespace perfband
