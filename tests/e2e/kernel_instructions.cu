// One kernel for each instruction that perfband counts, and for some that look alike and must not
// count. A name says what the kernel holds. They are compiled and never run.
#define KERNEL(name) extern "C" __global__ void name(long global, int shared)
#define REGISTERS                                                                       \
  "{ .reg .b32 a, b, c, d, s; .reg .b64 g, w, x, y, z; .reg .f64 u, v; .reg .pred p;\n" \
  ".reg .b16 h; mov.u32 s, %%tid.x; mad.wide.u32 g, s, 32, %0; mov.b32 a, %1;\n"        \
  "mov.b32 b, s; mov.b32 c, s; mov.b32 d, a; mov.b64 w, g; mov.b64 x, %0;\n"            \
  "mov.b64 y, g; mov.b64 z, g; mov.b64 u, g; mov.b64 v, x; setp.eq.u32 p, a, 0;\n"      \
  "cvt.u16.u32 h, s;\n"
// Results go to shared memory, where they count as nothing and cannot be optimised away.
#define KEEP                                                                        \
  "; st.volatile.shared.v4.b32 [s], {a, b, c, d}; st.volatile.shared.b16 [s], h;\n" \
  "st.volatile.shared.v2.b64 [s], {w, x}; st.volatile.shared.v2.b64 [s], {y, z};\n" \
  "st.volatile.shared.v2.f64 [s], {u, v}; }"
#define PROBE(name, code) \
  KERNEL(name) { asm volatile(REGISTERS code KEEP ::"l"(global), "r"(shared) : "memory"); }

PROBE(fp64_add, "add.f64 u, u, v")
PROBE(fp64_add_constant, "add.f64 u, u, 0.1")
PROBE(fp64_multiply, "mul.f64 u, u, v")
PROBE(fp64_multiply_constant, "mul.f64 u, u, 1.5")
PROBE(fp64_fma, "fma.rn.f64 u, u, v, u")
PROBE(fp64_compare, "setp.lt.f64 p, u, v; selp.b32 a, a, b, p")
PROBE(fp64_minimum, "min.f64 u, u, v")
PROBE(plain_conversion, "cvt.f64.f32 u, b")
PROBE(plain_float, "fma.rn.f32 a, a, b, c; fma.rn.f16x2 b, a, b, c")
PROBE(plain_atomic, "atom.global.add.u32 a, [g], b; red.global.add.f32 [g], c")
PROBE(plain_shared, "ld.volatile.shared.v4.b32 {a, b, c, d}, [s]")
PROBE(plain_matrix_load, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {a, b, c, d}, [s]")
PROBE(plain_prefetch, "prefetch.global.L2 [g]")

PROBE(division_signed, "div.s32 a, b, a")
PROBE(division_unsigned, "rem.u32 a, b, d")
PROBE(division_uniform, "div.u32 a, 1000, a")
PROBE(division_wide, "div.s64 w, w, x")
PROBE(plain_to_float, "cvt.rn.f32.s32 a, b; cvt.rz.f32.u32 c, c; cvt.rn.f32.s64 d, w")
PROBE(load32_read_only_loop,
      "AGAIN: .pragma \"nounroll\"; ld.global.nc.b32 b, [g]; cvt.u64.u32 w, b; add.u64 g, g, w;"
      "setp.ne.u32 p, b, 0; @p bra AGAIN")

PROBE(load8, "ld.global.u8 a, [g]")
PROBE(load8_signed, "ld.global.s8 a, [g]")
PROBE(load16, "ld.global.u16 a, [g]")
PROBE(load16_signed, "ld.global.s16 a, [g]")
PROBE(load32, "ld.global.b32 a, [g]")
PROBE(load32_read_only_uniform, "ld.global.nc.b32 a, [%0]")
PROBE(load64, "ld.global.b64 w, [g]")
PROBE(load128, "ld.global.v4.b32 {a, b, c, d}, [g]")
PROBE(load128_read_only, "ld.global.nc.v4.b32 {a, b, c, d}, [g]")
PROBE(load32_generic, "ld.b32 a, [g]")
PROBE(load128_generic, "ld.v4.b32 {a, b, c, d}, [g]")
PROBE(store8, "st.global.u8 [g], a")
PROBE(store16, "st.global.u16 [g], a")
PROBE(store32, "st.global.b32 [g], a")
PROBE(store64, "st.global.b64 [g], w")
PROBE(store128, "st.global.v4.b32 [g], {a, b, c, d}")
PROBE(store32_generic, "st.b32 [g], a")
PROBE(store128_generic, "st.v4.b32 [g], {a, b, c, d}")

#define MMA "mma.sync.aligned."
PROBE(tensor_half, MMA "m16n8k8.row.col.f16.f16.f16.f16 {a, b}, {a, b}, {c}, {c, d}")
PROBE(tensor_integer, MMA "m8n8k16.row.col.s32.s8.s8.s32 {a, b}, {a}, {b}, {c, d}")
#if __CUDA_ARCH__ == 750
PROBE(tensor_volta, MMA "m8n8k4.row.col.f16.f16.f16.f16 {a, b, c, d}, {a, b}, {c, d}, {a, b, c, d}")
#endif
#if __CUDA_ARCH__ < 900
PROBE(tensor_bits, MMA "m8n8k128.row.col.s32.b1.b1.s32.xor.popc {a, b}, {a}, {b}, {c, d}")
#endif

#define FOUR "{a, b, c, d}"
#if __CUDA_ARCH__ >= 800
PROBE(tensor_fp64, MMA "m8n8k4.row.col.f64.f64.f64.f64 {u, v}, {u}, {v}, {u, v}")
PROBE(tensor_tf32, MMA "m16n8k4.row.col.f32.tf32.tf32.f32 " FOUR ", {a, b}, {c}, " FOUR)
PROBE(tensor_sparse,
      "mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 "
      "{a, b}, {a, b}, {c, d}, {c, d}, s, 0")
PROBE(async_load32, "cp.async.ca.shared.global [s], [g], 4")
PROBE(async_load64, "cp.async.ca.shared.global [s], [g], 8")
PROBE(async_load128, "cp.async.cg.shared.global [s], [g], 16")
PROBE(async_load128_uniform, "cp.async.cg.shared.global [a], [%0], 16, b")
PROBE(plain_wait, "cp.async.commit_group; cp.async.wait_all")
#endif

#if __CUDA_ARCH__ >= 890
PROBE(tensor_fp8, MMA "m16n8k32.row.col.f32.e4m3.e4m3.f32 " FOUR ", " FOUR ", {a, b}, " FOUR)
#endif

#if __CUDA_ARCH__ >= 900
#define BULK "cp.async.bulk."
#define SIGNAL ".mbarrier::complete_tx::bytes "
PROBE(async_load128_bulk, BULK "shared::cluster.global" SIGNAL "[a], [x], 64, [a]")
PROBE(async_store128_bulk, BULK "global.shared::cta.bulk_group [x], [a], 64")
PROBE(async_between_blocks, BULK "shared::cluster.shared::cta" SIGNAL "[a], [a], 64, [a]")
PROBE(async_load128_tile, BULK "tensor.2d.shared::cluster.global" SIGNAL "[a], [x, {a, a}], [a]")
PROBE(async_load128_columns,
      BULK "tensor.3d.shared::cluster.global.im2col" SIGNAL "[a], [x, {a, a, a}], [a], {h}")
PROBE(async_store128_tile, BULK "tensor.2d.global.shared::cta.bulk_group [x, {a, a}], [a]")
PROBE(async_store128_sum, "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [x], [a], 64")
PROBE(async_sum_between_blocks,
      "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 "
      "[a], [a], 64, [a]")
PROBE(async_store128_tile_sum,
      "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [x, {a, a}], [a]")
PROBE(dependent_wait, "griddepcontrol.wait")
PROBE(dependent_start, "griddepcontrol.launch_dependents")
PROBE(plain_bulk_prefetch, BULK "prefetch.L2.global [x], 64")
PROBE(plain_tile_prefetch, BULK "prefetch.tensor.2d.L2.global [x, {a, a}]")
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define WARPGROUP(name, rest)                                                     \
  PROBE(name, "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8" rest \
              "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0")
#define IN_REGISTERS FOUR ", {s, s, s, s}, x, p"
WARPGROUP(tensor_group_half, "k16.f32.f16.f16 " FOUR ", x, x, p, 1, 1, 0, 0")
WARPGROUP(tensor_group_half_registers, "k16.f32.f16.f16 " IN_REGISTERS ", 1, 1, 0")
WARPGROUP(tensor_group_integer, "k32.s32.s8.s8 " FOUR ", x, x, p")
WARPGROUP(tensor_group_integer_registers, "k32.s32.s8.s8 " IN_REGISTERS)
WARPGROUP(tensor_group_fp8, "k32.f32.e4m3.e4m3 " FOUR ", x, x, p, 1, 1")
WARPGROUP(tensor_group_fp8_registers, "k32.f32.e4m3.e4m3 " IN_REGISTERS ", 1, 1")
WARPGROUP(tensor_group_bits, "k256.s32.b1.b1.and.popc " FOUR ", x, x, p")
#endif

#if __CUDA_ARCH__ >= 1000
PROBE(load256, "ld.global.v4.b64 {w, x, y, z}, [g]")
PROBE(load256_read_only, "ld.global.nc.v4.b64 {w, x, y, z}, [g]")
PROBE(store256, "st.global.v4.b64 [g], {w, x, y, z}")
#endif

#if defined(__CUDA_ARCH_SPECIFIC__) && __CUDA_ARCH__ >= 1000 && __CUDA_ARCH__ < 1200
#define FIFTH "tcgen05.mma.cta_group::1.kind::"
#define SCALED " [a], x, x, a, [a], [a], p"
PROBE(tensor_fifth_half, FIFTH "f16 [a], x, x, a, p")
PROBE(tensor_fifth_half_memory, FIFTH "f16 [a], [a], x, a, p")
PROBE(tensor_fifth_fp8, FIFTH "f8f6f4 [a], x, x, a, p")
PROBE(tensor_fifth_scaled_fp8, FIFTH "mxf8f6f4.block_scale" SCALED)
PROBE(tensor_fifth_scaled_fp8_memory, FIFTH "mxf8f6f4.block_scale [a], [a], x, a, [a], [a], p")
PROBE(tensor_fifth_scaled_fp4, FIFTH "mxf4.block_scale" SCALED)
PROBE(tensor_fifth_stationary, "tcgen05.mma.ws.cta_group::1.kind::f16 [a], x, x, a, p")
PROBE(tensor_fifth_sparse, "tcgen05.mma.sp.cta_group::1.kind::f16 [a], x, x, [a], a, p")
#if __CUDA_ARCH__ != 1030
PROBE(tensor_fifth_integer, FIFTH "i8 [a], x, x, a, p")
#endif
PROBE(plain_tensor_memory, "tcgen05.cp.cta_group::1.128x256b [a], x")
#endif

#if defined(__CUDA_ARCH_SPECIFIC__) && __CUDA_ARCH__ >= 1200
#define WITH_SCALES ".ue8m0 " FOUR ", " FOUR ", {a, b}, " FOUR ", s, {0, 0}, s, {0, 0}"
PROBE(tensor_scaled_fp4,
      MMA "m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32" WITH_SCALES)
PROBE(tensor_scaled_fp8,
      MMA "m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e4m3.f32" WITH_SCALES)
#endif
