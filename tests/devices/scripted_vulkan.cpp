#include <cstdio>
#include <stdexcept>
#include <string_view>

#include "script.hpp"
#include "vulkan_product.hpp"

namespace {

std::string card;  // The name that the software driver poses under, if any.

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  vkGetPhysicalDeviceProperties(device, properties);
  properties->limits.timestampPeriod = std::stof(script("period", "1"));
  properties->deviceType =
      card.empty() ? VK_PHYSICAL_DEVICE_TYPE_CPU : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  std::snprintf(properties->deviceName, sizeof properties->deviceName, "%s",
                card.empty() ? "softpipe (LLVM 1.0)" : card.c_str());
}

void get_families(VkPhysicalDevice device, std::uint32_t* count,
                  VkQueueFamilyProperties* families) {
  vkGetPhysicalDeviceQueueFamilyProperties(device, count, families);
  for (std::uint32_t i = 0; families != nullptr && i < *count; ++i) {
    families[i].timestampValidBits = std::stoul(script("bits", "64"));
  }
}

VkResult get_stamps(VkDevice, VkQueryPool, std::uint32_t, std::uint32_t, std::size_t, void* stamps,
                    VkDeviceSize, VkQueryResultFlags) {
  script_stamps(static_cast<std::uint64_t*>(stamps));
  return VK_SUCCESS;
}

VkResult wait_idle(VkDevice device) {
  const VkResult result = vkDeviceWaitIdle(device);
  return work_was_recorded && has_fault("lost") ? VK_ERROR_DEVICE_LOST : result;
}

// The body may be recorded only once a barrier has followed the latest timestamp.
bool is_ordered = false;

void write_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                     std::uint32_t query) {
  is_ordered = false;
  vkCmdWriteTimestamp(commands, stage, pool, query);
}

template <typename... Rest>
void add_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                 Rest... rest) {
  is_ordered = (from & to & VK_PIPELINE_STAGE_ALL_COMMANDS_BIT) != 0;
  vkCmdPipelineBarrier(commands, from, to, rest...);
}

PFN_vkVoidFunction get_proc_address(VkInstance instance, const char* text) {
  const auto plain = [](auto function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  const std::string_view name = text;
  if (name == "vkGetPhysicalDeviceProperties") return plain(get_properties);
  if (name == "vkGetPhysicalDeviceQueueFamilyProperties") return plain(get_families);
  if (name == "vkGetQueryPoolResults") return plain(get_stamps);
  if (name == "vkCmdWriteTimestamp") return plain(write_timestamp);
  if (name == "vkCmdPipelineBarrier") return plain(PFN_vkCmdPipelineBarrier{add_barrier});
  if (name == "vkDeviceWaitIdle") return plain(wait_idle);
  return vkGetInstanceProcAddr(instance, text);
}

void product(benchmark::State& state) {
  static api::Queue queue = open_queue();
  queue.get_proc_address = get_proc_address;
  card = has_fault("second device") && state.range(0) > 8 ? "Other" : script("card");
  const DeviceProduct work(queue, {static_cast<std::uint32_t>(state.range(0)), 8});
  int set_ups = 0;
  int calls = 0;
  api::Options options;
  options.samples = 3;
  options.warm_up_seconds = 0;
  options.set_up = [&](VkCommandBuffer) { ++set_ups; };
  options.check = [&] { return work.is_right() && set_ups == calls; };
  const auto body = [&](VkCommandBuffer commands) {
    ++calls;
    if (!is_ordered) throw std::logic_error("no barrier follows the first timestamp");
    work_was_recorded = !has_fault("empty");
    if (work_was_recorded && !has_fault("wrong")) work.run(commands);
  };
  api::measure(state, has_fault("null") ? api::Queue() : queue, body, options);
}
PERFBAND_VULKAN_FAMILY(product).axis("n", {8, 16});

}  // namespace
