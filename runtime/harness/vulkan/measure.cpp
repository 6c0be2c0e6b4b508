// Vulkan as a back end of the measuring loop.
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "../loop/own_device.hpp"
#include "../loop/timestamps.hpp"
#include "perfband/vulkan.hpp"

// Naming a function of the loader's would clash with volk, which has variables of those names.
#define PERFBAND_VK(name) \
  reinterpret_cast<PFN_##name>(queue_.get_proc_address(queue_.instance, #name))

namespace perfband::vulkan {
namespace {

constexpr harness::Api vulkan_api{"perfband::vulkan::measure()", "PERFBAND_VULKAN_BENCHMARK"};

std::string describe(VkResult result) {
  switch (result) {
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost (VK_ERROR_DEVICE_LOST), as after a kernel that crashed or hung";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "the device is out of memory (VK_ERROR_OUT_OF_DEVICE_MEMORY)";
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "the host is out of memory (VK_ERROR_OUT_OF_HOST_MEMORY)";
    default:
      return "VkResult " + std::to_string(result);
  }
}

std::string driver_version(const VkPhysicalDeviceProperties& properties) {
  constexpr std::uint32_t nvidia = 0x10de;  // It packs its versions in a way of its own.
  const std::uint32_t packed = properties.driverVersion;
  const unsigned minor_shift = properties.vendorID == nvidia ? 14 : 12;
  const unsigned patch_shift = properties.vendorID == nvidia ? 6 : 0;
  const auto field = [&](unsigned from, unsigned to) {
    return std::to_string((packed & ((1U << to) - 1)) >> from);
  };
  return std::to_string(packed >> 22) + "." + field(minor_shift, 22) + "." +
         field(patch_shift, minor_shift);
}

class VulkanBackend final : public harness::TimestampBackend {
 public:
  VulkanBackend(const Queue& queue, const Record& body) : queue_(queue), body_(body) {
    PERFBAND_VK(vkGetPhysicalDeviceProperties)(queue_.physical_device, &properties_);
    harness::declare_device({properties_.deviceName, driver_version(properties_),
                             properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU});
    counter_ = find_counter();
    create_pools();
    submit([](VkCommandBuffer) {}, "the work before measure()");
  }

  [[nodiscard]] harness::Method method() const override {
    return {properties_.deviceName, "vulkan-timestamps", "warm", step()};
  }

  void wait(const char* action) override {
    require(PERFBAND_VK(vkDeviceWaitIdle)(queue_.device), action);
  }

  void submit(const Record& record, const char* action) {
    require(PERFBAND_VK(vkResetCommandPool)(queue_.device, command_pool_.get(), 0), action);
    VkCommandBufferBeginInfo begin{};
    begin.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO;
    begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    require(PERFBAND_VK(vkBeginCommandBuffer)(commands_, &begin), action);
    record(commands_);
    publish_writes();
    require(PERFBAND_VK(vkEndCommandBuffer)(commands_), action);

    VkSubmitInfo submission{};
    submission.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    submission.commandBufferCount = 1;
    submission.pCommandBuffers = &commands_;
    require(PERFBAND_VK(vkQueueSubmit)(queue_.queue, 1, &submission, VK_NULL_HANDLE), action);
    wait(action);
  }

 private:
  template <typename Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

  [[nodiscard]] harness::TickCounter counter() const override { return counter_; }

  harness::Stamps stamps_around(Work work) override {
    const auto write_timestamp = PERFBAND_VK(vkCmdWriteTimestamp);
    const auto record = [&](VkCommandBuffer commands) {
      PERFBAND_VK(vkCmdResetQueryPool)(commands, queries_.get(), 0, 2);
      write_timestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, queries_.get(), 0);
      // A timestamp holds back no later command, so without this the body could start before it.
      PERFBAND_VK(vkCmdPipelineBarrier)
      (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
       nullptr, 0, nullptr, 0, nullptr);
      if (work == Work::body) body_(commands);
      write_timestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(), 1);
    };
    submit(record, "the body");
    harness::Stamps stamps{};
    require(PERFBAND_VK(vkGetQueryPoolResults)(queue_.device, queries_.get(), 0, 2, sizeof stamps,
                                               stamps.data(), sizeof stamps[0],
                                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
            "reading the timestamps");
    return stamps;
  }

  [[nodiscard]] harness::TickCounter find_counter() const {
    const auto list = PERFBAND_VK(vkGetPhysicalDeviceQueueFamilyProperties);
    std::uint32_t count = 0;
    list(queue_.physical_device, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    list(queue_.physical_device, &count, families.data());
    const std::string family =
        "queue family " + std::to_string(queue_.family) + " of " + properties_.deviceName;
    if (queue_.family >= count) {
      throw std::logic_error("there is no " + family + "; correct Queue::family");
    }
    const VkQueueFamilyProperties& chosen = families[queue_.family];
    // A queue that only transfers cannot reset its queries.
    if (chosen.timestampValidBits == 0 || properties_.limits.timestampPeriod <= 0 ||
        (chosen.queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) == 0) {
      throw std::runtime_error(family +
                               " has no timestamps; choose a compute or graphics family whose "
                               "timestampValidBits is above 0");
    }
    return {properties_.limits.timestampPeriod, chosen.timestampValidBits};
  }

  void create_pools() {
    VkQueryPoolCreateInfo query_info{};
    query_info.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO;
    query_info.queryType = VK_QUERY_TYPE_TIMESTAMP;
    query_info.queryCount = 2;
    VkQueryPool queries = VK_NULL_HANDLE;
    require(PERFBAND_VK(vkCreateQueryPool)(queue_.device, &query_info, nullptr, &queries),
            "vkCreateQueryPool");
    queries_ = {queries, [this](VkQueryPool pool) {
                  PERFBAND_VK(vkDestroyQueryPool)(queue_.device, pool, nullptr);
                }};

    VkCommandPoolCreateInfo pool_info{};
    pool_info.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO;
    pool_info.queueFamilyIndex = queue_.family;
    VkCommandBufferAllocateInfo buffer_info{};
    buffer_info.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO;
    buffer_info.commandBufferCount = 1;
    require(PERFBAND_VK(vkCreateCommandPool)(queue_.device, &pool_info, nullptr,
                                             &buffer_info.commandPool),
            "vkCreateCommandPool");
    command_pool_ = {buffer_info.commandPool, [this](VkCommandPool pool) {
                       PERFBAND_VK(vkDestroyCommandPool)(queue_.device, pool, nullptr);
                     }};
    require(PERFBAND_VK(vkAllocateCommandBuffers)(queue_.device, &buffer_info, &commands_),
            "vkAllocateCommandBuffers");
  }

  // Waiting for the device does not make its writes visible.
  void publish_writes() const {
    const VkMemoryBarrier barrier{
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    const auto add_barrier = PERFBAND_VK(vkCmdPipelineBarrier);
    add_barrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                nullptr, 0, nullptr);
  }

  const Queue& queue_;
  const Record& body_;
  VkPhysicalDeviceProperties properties_{};
  harness::TickCounter counter_;
  Owned<VkQueryPool> queries_;
  Owned<VkCommandPool> command_pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace

void detail::run_case(benchmark::State& state, const perfband::detail::Function& function) {
  harness::run_case(vulkan_api, state, function);
}

void require(VkResult result, const char* action) {
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) no_device("no suitable Vulkan driver is installed");
  if (result < 0) throw std::runtime_error(std::string(action) + " failed: " + describe(result));
}

void measure(benchmark::State& state, const Queue& queue, const Record& body,
             const Options& options) {
  if (!harness::is_in_case(vulkan_api, state)) return;
  if (queue.get_proc_address == nullptr || queue.instance == VK_NULL_HANDLE ||
      queue.physical_device == VK_NULL_HANDLE || queue.device == VK_NULL_HANDLE ||
      queue.queue == VK_NULL_HANDLE) {
    throw std::logic_error(
        "a member of the Queue is null; fill in each, or call perfband::no_device()");
  }
  VulkanBackend backend(queue, body);
  harness::Plan plan = harness::plan_of(options);
  if (options.set_up) plan.set_up = [&] { backend.submit(options.set_up, "Options::set_up"); };
  harness::measure(state, backend, plan);
}

}  // namespace perfband::vulkan
