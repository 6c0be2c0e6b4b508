#pragma once

#include <string_view>

namespace perfband {

/// The metrics of a static case. Baselines and METRICS use these names.
namespace kernel_metric {
constexpr const char* registers = "registers";
constexpr const char* scalar_registers = "scalar_registers";  ///< Only AMD's.
constexpr const char* stack = "stack_bytes";
constexpr const char* spills = "spills";
constexpr const char* shared = "shared_bytes";
constexpr const char* code = "code_bytes";
constexpr const char* threads = "block_threads";
constexpr const char* warp_threads = "warp_threads";  ///< Only AMD's; NVIDIA's is 32.
constexpr const char* warps = "warps_per_sm";
constexpr const char* dynamic_shared = "dynamic_shared_bytes";  ///< Only with a declared launch.
constexpr const char* fp64 = "fp64_ops";
constexpr const char* tensor = "tensor_ops";
constexpr const char* group_tensor = "group_tensor_ops";
constexpr const char* tensor_batch = "tensor_batch";
constexpr const char* async_copies = "async_copies";
constexpr const char* loads = "global_loads";
constexpr const char* stores = "global_stores";
constexpr const char* load_bits = "load_bits";
constexpr const char* store_bits = "store_bits";
constexpr const char* widest_loads = "widest_loads";
constexpr const char* widest_stores = "widest_stores";
constexpr const char* readonly_loads = "readonly_loads";
constexpr const char* loop_readonly_loads = "loop_readonly_loads";
constexpr const char* scalar_loads = "scalar_loads";  ///< Only AMD's.
constexpr const char* divisions = "integer_divisions";
constexpr const char* dependent_launch = "dependent_launch_ops";

/// In the order in which they are shown.
constexpr std::string_view all[] = {registers,
                                    scalar_registers,
                                    stack,
                                    spills,
                                    shared,
                                    dynamic_shared,
                                    code,
                                    threads,
                                    warp_threads,
                                    warps,
                                    fp64,
                                    divisions,
                                    tensor,
                                    group_tensor,
                                    tensor_batch,
                                    async_copies,
                                    dependent_launch,
                                    loads,
                                    load_bits,
                                    widest_loads,
                                    readonly_loads,
                                    loop_readonly_loads,
                                    scalar_loads,
                                    stores,
                                    store_bits,
                                    widest_stores};
}  // namespace kernel_metric

}  // namespace perfband
