"""The static gate on HIP code, which clang compiles without ROCm."""

import json
import shutil
import sys
import unittest
from pathlib import Path

from support import PREFIX, SOURCE, ProjectTest

CLANG = ("clang++-19", "-xhip", "-nogpuinc", "-nogpulib", "-O2", "-fPIC")
TARGETS = ("gfx1100", "gfx90a:xnack-", "gfx942")
OFFLOAD = [f"--offload-arch={target}" for target in TARGETS]
PRELUDE = """
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
#define KERNEL __attribute__((global)) void
#define LANE __builtin_amdgcn_workitem_id_x()
"""
NAMES = PRELUDE + """
namespace { KERNEL hidden(int* p) { *p = 1; } }
static KERNEL local(int* p) { *p = 2; }
template <int n> KERNEL tile(int* p) { *p = n; }
__attribute__((used)) static void* all[] = {(void*)hidden, (void*)local, (void*)tile<8>};
"""
FAULTS = PRELUDE + """
typedef float Floats4 __attribute__((ext_vector_type(4)));
typedef float Floats8 __attribute__((ext_vector_type(8)));
typedef _Float16 Halves __attribute__((ext_vector_type(16)));
KERNEL fade(float* p) { p[LANE] *= FAULTY ? 0.51 : 0.5; }
KERNEL turn(Floats4* p, float* q) {
  if (FAULTY) q[LANE] = q[5 * LANE] + q[7 * LANE]; else q[LANE] = p[LANE].x + p[LANE].w * p[LANE].y;
}
KERNEL wrap(unsigned* p, unsigned n) { p[LANE] %= FAULTY ? n : 7; }
KERNEL product(Floats8* out, Halves* in) {
  const Halves a = in[LANE];
#if FAULTY
  out[LANE] += __builtin_convertvector(a.lo, Floats8);
#elif defined(__GFX11__)
  out[LANE] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, a, out[LANE]);
#elif defined(__GFX9__)
  out[LANE].lo = __builtin_amdgcn_mfma_f32_16x16x16f16(a.lo.lo, a.lo.hi, out[LANE].lo, 0, 0, 0);
#endif
}
KERNEL churn(volatile float* p) {
  constexpr int live = FAULTY ? 300 : 4;
  float held[live];
  _Pragma("unroll") for (int i = 0; i < live; ++i) held[i] = p[LANE + i];
  _Pragma("unroll") for (int i = 0; i < live; ++i) p[LANE + i] = held[live - 1 - i];
}
"""
GAINS = PRELUDE + """
typedef float Floats4 __attribute__((ext_vector_type(4)));
KERNEL unstacked(short* p, short n) {
  int table[64];
  if (!BETTER) _Pragma("unroll 1") for (int i = 0; i < 64; ++i) table[i] = i * n;
  p[LANE] = BETTER ? p[LANE] * n : table[p[LANE] & 63];
}
#if BETTER
#define OWN __restrict__
#else
#define OWN
#endif
KERNEL restricted(const Floats4* OWN weights, float* OWN p) {
  p[LANE] = 1;
  const Floats4 w = *weights;
  p[LANE + 64] = p[LANE + 128] * w.x * w.y + w.z * w.w;
}
KERNEL narrowed(unsigned long* p, unsigned long n) {
  p[LANE] = BETTER ? unsigned(p[LANE]) / unsigned(n) : p[LANE] / n;
}
"""


@unittest.skipUnless(all(map(shutil.which, ("clang++-19", "ld.lld-19", "llvm-objdump-19",
                                            "clang-offload-bundler-19"))), "needs LLVM 19")
class AmdKernels(ProjectTest):
    def clang(self, source, *arguments):
        self.project.write("k.hip", source)
        self.project.check(*CLANG, "k.hip", *arguments)

    def kernels(self, binary):
        done = self.project.perfband("show", "--json", binary)
        self.assert_passes(done)
        return {case["name"]: case["metrics"] for case in json.loads(done.stdout)["cases"]}

    def test_every_figure_agrees_with_llvm(self):
        done = self.project.check(
            sys.executable, SOURCE / "tests/benchmarks/amd_agreement.py", "--perfband",
            PREFIX / "bin/perfband", Path(__file__).with_name("kernel_instructions.hip"))
        self.assert_says(done, "196 of 196 kernels agree")
        self.assertNotRegex(done.stdout, r": 0\b", "each class of instruction is there")

    def test_every_packaging_gives_the_same_cases(self):
        check = self.project.check
        self.clang(NAMES, *OFFLOAD, "-c", "-o", "k.o")
        expected = self.kernels("k.o")
        self.assertEqual(list(expected), [f"{name} [{target}]" for name in
                                          ("hidden", "local", "tile<8>") for target in TARGETS])
        self.clang(NAMES, *OFFLOAD, "--offload-compress", "-c", "-o", "small.o")
        self.assertIn(b"CCOB", (self.project.source / "small.o").read_bytes())
        self.clang(NAMES, *OFFLOAD, "--offload-device-only", "-o", "k.hipfb")
        check("ar", "rcs", "k.a", "k.o")
        check("c++", "-shared", "-s", "small.o", "-o", "k.so")
        (self.project.source / "folder").mkdir()
        for index, target in enumerate(OFFLOAD):
            self.clang(NAMES, target, "--offload-device-only", "--no-gpu-bundle-output", "-o",
                       f"folder/{index}.hsaco")
        check("llvm-strip-19", "folder/0.hsaco")
        for binary in ("small.o", "k.hipfb", "k.a", "k.so", "folder"):
            self.assertEqual(self.kernels(binary), expected, binary)

        self.clang(NAMES, *OFFLOAD, "--offload-compress", "-c", "-o", "other.o", "-cuid=other")
        check("c++", "-shared", "k.o", "other.o", "-o", "two.so")
        self.assertEqual({name.split(" [")[0] for name in self.kernels("two.so")},
                         {"hidden", "hidden #2", "local", "local #2", "tile<8>"})

        full = self.project.run("sh", "-c", '"$0" show --json two.so >/dev/full',
                                PREFIX / "bin/perfband")
        self.assert_fails(full, "cannot write to standard output")

        self.clang(NAMES, *OFFLOAD, "-fgpu-rdc", "-c", "-o", "open.o")
        check("ar", "rcs", "k.a", "open.o")
        self.assert_fails(self.project.perfband("show", "k.a"), "k.a: its AMD code is compiled")

    def test_what_is_faster_does_not_look_narrower(self):
        for better in (0, 1):
            self.clang(GAINS, *OFFLOAD, "-c", f"-DBETTER={better}", "-o", f"{better}.o")
        self.assert_passes(self.project.perfband("compare", "0.o", "1.o", "--cases", "^(un|re)"),
                           "3 improved, 3 pass")
        self.assert_fails(self.project.perfband("compare", "1.o", "0.o", "--cases", "^narrowed"),
                          "3 regressed", "1 to 2 integer divisions")

    def test_calls_that_stripping_hides_are_noted(self):
        source = PRELUDE + """__attribute__((device, noinline)) float f(float x) { return x * 0.3; }
            KERNEL k(float* p) { *p = f(*p); }"""
        self.clang(source, OFFLOAD[0], "--offload-device-only", "--no-gpu-bundle-output", "-ok.co")
        self.assertEqual(self.kernels("k.co")["k [gfx1100]"]["fp64_ops"], 1)
        self.assertNotIn("note:", self.project.perfband("show", "k.co").stdout)
        self.project.check("llvm-strip-19", "k.co")
        self.assert_passes(self.project.perfband("show", "k.co"), "call in stripped AMD code")

    def test_a_static_test_stops_each_fault_on_each_target(self):
        project = self.project
        project.env.pop("PERFBAND_STATIC_PROFILE", None)
        project.cmake_lists("add_perf_test(NAME t KERNELS_OF ./k.o LIMITS spills:0)")
        self.clang(FAULTS, *OFFLOAD, "-c", "-DFAULTY=0")
        project.configure()
        self.assert_passes(project.update())
        self.assertEqual(len(project.baseline("t", "clang-19.1")["cases"]), 15)
        self.assert_passes(project.ctest(PERFBAND_STRICT=1), "15 pass")

        self.clang(FAULTS, *OFFLOAD, "-c", "-DFAULTY=1")
        self.assert_fails(project.ctest(), "15 regressed")
        failed = {(case["name"], check["metric"]) for case in project.result("t")["cases"]
                  for check in case["checks"] if check["verdict"] == "regressed"}
        faults = {"fade": "fp64_ops", "turn": "load_bits", "wrap": "integer_divisions",
                  "product": "tensor_ops", "churn": "spills"}
        self.assertLessEqual({(f"{kernel} [{target}]", metric) for target in TARGETS
                              for kernel, metric in faults.items()}, failed)
