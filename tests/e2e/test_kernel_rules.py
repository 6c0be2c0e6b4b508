"""The static gate on prebuilt code: instruction rules, retuning, LIMITS, LAUNCH and upgrades."""

import json
import shutil
import unittest

from support import PREFIX, ProjectTest

PROFILE = "nvcc-99.1"
KERNELS = """
#include <cuda_pipeline_primitives.h>
#if FAULTY
struct Quad { float x, y, z, w; };
#define HALF 0.51
#else
struct alignas(16) Quad { float x, y, z, w; };
#define HALF 0.51F
#endif
__global__ void fade(float* p) { p[threadIdx.x] *= HALF; }
__global__ void turn(const Quad* in, Quad* out) {
  const Quad q = in[threadIdx.x];
  out[threadIdx.x] = {q.w, q.x, q.y, q.z};
}
__global__ void product(int* p) {
  __shared__ int tile[64];
  int* own = tile + threadIdx.x;
#if FAULTY
  *own = p[threadIdx.x];
  __syncthreads();
  *p = own[0] * own[1];
#else
  __pipeline_memcpy_async(own, p + threadIdx.x, 4);
  __syncthreads();
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%2}, {%2, %2};"
      : "=r"(p[0]), "=r"(p[1]) : "r"(own[1]));
#endif
}
template <int size> __global__ void stage(float* p) {
  __shared__ float tile[size];
  tile[threadIdx.x] = *p;
  __syncthreads();
  *p = tile[9];
}
template __global__ void stage<TILE>(float*);
#if STACK
__global__ void count(int* p) {
  int bins[64] = {};
  _Pragma("unroll 1") for (int i = 0; i < *p; ++i) bins[p[i] & 63]++;
  *p = bins[p[1] & 63];
}
#endif
"""
MATRIX = r"""
#include <cassert>
__global__ void gemm(float4* out, long a, int n) {
  float4 d = out[threadIdx.x];
#define SUMS "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  _Pragma("unroll") for (int j = 0; j < 4; ++j) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %4, "
                 "1, 1, 1, 0, 0;" : SUMS : "l"(a + j));
    if (CHECKED && j == 1) assert(n < 1000);
  }
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, "
      "{%0,%1,%2,%3};" : SUMS : "r"(n));
#endif
  _Pragma("unroll") for (int i = 0; i < STEPS; ++i) d.x = d.x * d.y + 1;
  out[threadIdx.x] = d;
}
"""


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
class KernelRules(ProjectTest):
    def compile(self, output="k.cubin", faulty=0, tile=256, stack=0):
        self.project.write("k.cu", KERNELS)
        self.project.check("nvcc", "-cubin", "-arch=sm_90", f"-DFAULTY={faulty}", f"-DTILE={tile}",
                           f"-DSTACK={stack}", "k.cu", "-o", output)

    def commit(self):
        self.project.check("git", "add", "baselines")
        self.project.check("git", "commit", "-qm", "Record")

    def test_with_no_baselines_a_fault_is_accepted_once_but_no_limit_is_lifted(self):
        project = self.project
        project.cmake_lists('add_perf_test(NAME t KERNELS_OF "${PROJECT_SOURCE_DIR}/k.cubin" '
                            "LIMITS stack_bytes:0)")
        self.compile()
        project.configure()
        base = project.root / "base"
        project.check("cmake", "--install", project.build_dir, "--component", "perf-bundle",
                      "--prefix", base)
        self.compile(faulty=1, tile=10000)
        self.assert_fails(project.ctest(PERFBAND_BASE=base), "3 regressed", "accept it")
        self.assert_passes(project.perfband("accept", project.build_dir), "worse fp64")
        self.assert_passes(project.ctest(PERFBAND_BASE=base), "4 pass", "loosens the gate")
        [file] = project.source.glob("baselines/accepted/*")
        file.write_text(file.read_text().replace('"to": 32', '"to": 64'))
        self.compile(faulty=1, tile=10000, stack=1)
        self.assert_fails(project.ctest(PERFBAND_BASE=base), "2 regressed")
        project.perfband("accept", project.build_dir)
        self.assert_fails(project.ctest(PERFBAND_BASE=base), "past its limit of 0")

    def test_compare_names_each_fault(self):
        project = self.project
        self.compile("old.cubin")
        self.compile("new.cubin", faulty=1, tile=10000)
        self.assert_passes(project.perfband("compare", "old.cubin", "old.cubin"), "4 pass")
        done = project.perfband("compare", "old.cubin", "new.cubin")
        self.assertEqual(done.returncode, 1)
        self.assert_says(done, "3 regressed, 1 pass", "a literal without F",
                         "128 to 32 bits in the widest global load",
                         "128 to 32 bits in the widest global store",
                         "1 to 0 matrix instructions", "1 to 0 asynchronous copies",
                         "pass stage<256> -> stage<10000> [sm_90]")
        done = project.perfband("compare", "old.cubin", "new.cubin", "--cases", "^stage", "--json",
                                "--metric", "warps_per_sm:higher")
        [case] = json.loads(done.stdout)["cases"]
        self.assertEqual((case["verdict"], case["replaces"]), ("regressed", "stage<256> [sm_90]"))
        self.assert_fails(project.perfband("compare", "old.cubin", "k.cu"), "but k.cu is not")

    def compile_matrix(self, output="k.cubin", architecture="90a", checked=0, steps=0):
        self.project.write("k.cu", MATRIX)
        return self.project.check("nvcc", "-cubin", f"-arch=sm_{architecture}", "k.cu", "-o",
                                  output, f"-DCHECKED={checked}", f"-DSTEPS={steps}")

    def test_compare_fails_weaker_matrix_code_and_notes_larger_code(self):
        def compare(*options):
            return self.project.perfband("compare", "old.cubin", "k.cubin", *options)

        self.compile_matrix("old.cubin")
        self.assert_says(self.compile_matrix(checked=1), "serialized")
        self.assert_fails(compare(), "4 to 1 warpgroup instructions between two waits")
        self.compile_matrix(architecture="90")
        self.assert_fails(compare(), "gemm [sm_90a] -> gemm [sm_90]", "4 to 0 warpgroup or")
        self.compile_matrix(steps=100)
        self.assert_passes(compare(), "bytes of code")
        self.assert_fails(compare("--tolerance", "5%"), "only the size")

    def test_a_tolerance_gates_size_and_a_default_check_can_be_turned_off(self):
        project = self.project
        project.env["PERFBAND_STATIC_PROFILE"] = PROFILE
        project.cmake_lists("""
            add_library(k UNKNOWN IMPORTED)
            set_target_properties(k PROPERTIES IMPORTED_LOCATION "${PROJECT_SOURCE_DIR}/k.cubin")
            add_perf_test(NAME plain KERNELS_OF k)
            add_perf_test(NAME sized KERNELS_OF k TOLERANCE 5%)
            add_perf_test(NAME off KERNELS_OF k TOLERANCE 5%
                          METRICS tensor_batch:off code_bytes:off)""")
        self.compile_matrix()
        project.configure()
        self.assert_passes(project.update())

        def verdicts():
            project.ctest()
            return [project.result(test)["verdict"] for test in ("plain", "sized", "off")]

        self.compile_matrix(steps=100)
        self.assertEqual(verdicts(), ["pass", "regressed", "pass"])
        self.assertRegex(project.perfband("report", project.build_dir).stdout,
                         r"(?s)Changed kernels that pass.*bytes of code")
        self.compile_matrix(checked=1)
        self.assertEqual(verdicts(), ["regressed", "regressed", "pass"])

    def test_a_tuning_history(self):
        project = self.project
        project.env["PERFBAND_STATIC_PROFILE"] = PROFILE
        project.cmake_lists(r"""
            add_library(k UNKNOWN IMPORTED)
            set_target_properties(k PROPERTIES IMPORTED_LOCATION "${PROJECT_SOURCE_DIR}/k.cubin")
            add_perf_test(NAME t KERNELS_OF k LIMITS spills:0 stack_bytes:0
                          LAUNCH "^fade \\[" block_threads:768
                          LAUNCH "^turn" dynamic_shared_bytes:100KiB)""")
        self.compile()
        project.configure()
        self.assert_passes(project.update())
        baseline = project.baseline("t", PROFILE)
        self.assertEqual(baseline["policy"]["limits"], {"spills": 0, "stack_bytes": 0})
        self.assertEqual([baseline["cases"][f"{name} [sm_90]"]["metrics"]["warps_per_sm"]
                          for name in ("fade", "product", "turn")], [48, 64, 16])
        project.check("git", "init", "-q")
        self.commit()

        self.compile(tile=10000)
        self.assert_passes(project.ctest(PERFBAND_STRICT=1), "8 to 5 blocks an SM")
        self.assert_passes(project.perfband("gate", project.build_dir))
        base = project.root / "base"
        project.check("cmake", "--install", project.build_dir, "--component", "perf-bundle",
                      "--prefix", base)

        self.compile(tile=512, stack=1)
        self.assert_fails(project.ctest(PERFBAND_BASE=base), "paired with the base build",
                          "stack_bytes is 256, past its limit of 0")
        self.assert_passes(project.perfband("accept", project.build_dir))
        self.assert_passes(project.ctest(PERFBAND_BASE=base))
        self.assert_says(project.perfband("diff", "HEAD"), "1 change loosens", "kernel retuned",
                         "exception to the limit on `stack_bytes`")
        self.commit()
        self.assert_says(project.perfband("history", "t", "stage"), "stage<256>", "stage<512>")

        self.compile(faulty=1, tile=512, stack=1)
        twin = project.root / "twin"
        project.check("cmake", "-B", twin, f"-DCMAKE_PREFIX_PATH={PREFIX}",
                      "-DCMAKE_BUILD_TYPE=Release")
        self.assert_fails(project.ctest(PERFBAND_BASE=twin), "3 regressed", "reads the same file")

        project.env["PERFBAND_STATIC_PROFILE"] = "nvcc-99.10"
        self.assert_passes(project.ctest(), "skipped", "3 worse, 0 better, 2 alike",
                           f"since {PROFILE}, 1 to 0 matrix instructions")
        self.assert_passes(project.update())
        self.assert_says(project.perfband("diff", "HEAD"), "changes loosen",
                         f"`fp64_ops` raised since {PROFILE}")

        self.assert_passes(project.perfband("rename", "t", "stage", "staged"))
        self.assertIn("staged<512> [sm_90]", project.baseline("t", PROFILE)["cases"])
