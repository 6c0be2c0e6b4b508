"""What `perfband show` reads from nvcc's real output, held against ptxas and cuda_occupancy.h."""

import json
import os
import re
import shutil
import unittest
from pathlib import Path

from support import PERFBAND, ProjectTest

# Another toolkit is checked by naming its compiler in CUDACXX.
NVCC = os.environ.get("CUDACXX") or shutil.which("nvcc")

RESOURCES = """
#define EACH(count) _Pragma("unroll") for (int i = 0; i < count; ++i)
template <int count> __device__ __forceinline__ void churn(float* p, int n) {
  float a[count];
  EACH(count) a[i] = p[i * n + threadIdx.x];
  _Pragma("unroll 1") for (int k = 0; k < n; ++k) EACH(count) a[i] = a[i] * a[(i + 1) % count] + k;
  EACH(count) p[i * n + threadIdx.x] = a[i];
}
extern "C" {
__global__ void wide(float* p, int n) { churn<40>(p, n); }
__global__ void __launch_bounds__(96) narrow(float* p, int n) { churn<40>(p, n); }
__global__ void __launch_bounds__(1024) spilling(float* p, int n) { churn<72>(p, n); }
__global__ void indexed(int* p, int n) {
  int a[32];
  EACH(32) a[i] = p[i];
  _Pragma("unroll 1") for (int i = 0; i < n; ++i) a[p[i + threadIdx.x] & 31]++;
  *p = a[n & 31];
}
__global__ void tiled(float* p) {
  __shared__ float tile[8000];
  tile[threadIdx.x] = *p;
  __syncthreads();
  *p = tile[9];
}
__global__ void dynamic(float* p) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = *p;
  __syncthreads();
  *p = pool[9];
}
}
"""

NAMES = """
__device__ __noinline__ int pick(int* p) {
  int a[32];
  for (int i = 0; i < 32; ++i) a[i] = p[i];
  _Pragma("unroll 1") for (int i = 0; i < *p; ++i) a[p[i] & 31]++;
  return a[p[1] & 31];
}
namespace { __global__ void hidden(int* p) { *p = pick(p); } }
static __global__ void local(int* p) { *p = 1; }
template <typename F> __global__ void each(F f) { f(threadIdx.x); }
__global__ void twin(int* p) { *p = 2; }
__global__ void twin(float* p) { *p = 2; }
static void apply(int* p) { each<<<1, 1>>>([=] __device__(int i) { p[i] = 0; }); }
int main() { hidden<<<1, 1>>>(nullptr); local<<<1, 1>>>(nullptr); apply(nullptr); }
"""

# Reads "major minor threads-an-SM KiB-an-SM registers shared block" and prints warps an SM.
OCCUPANCY = """
#include <cuda_occupancy.h>
#include <cstdio>
int main(int, char** words) {
  cudaOccDeviceProp device;
  cudaOccFuncAttributes kernel;
  cudaOccDeviceState state;
  cudaOccResult result;
  int block = 0;
  while (*++words) {
    sscanf(*words, "%d %d %d %zu %d %zu %d", &device.computeMajor, &device.computeMinor,
           &device.maxThreadsPerMultiprocessor, &device.sharedMemPerMultiprocessor,
           &kernel.numRegs, &kernel.sharedSizeBytes, &block);
    device.sharedMemPerMultiprocessor *= 1024;
    device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 48 * 1024;
    device.reservedSharedMemPerBlock = device.computeMajor >= 8 ? 1024 : 0;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.maxThreadsPerBlock = kernel.maxThreadsPerBlock = 1024;
    device.warpSize = 32;
    device.numSms = 1;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, block, 0))
      return 1;
    printf("%d\\n", result.activeBlocksPerMultiprocessor * block / 32);
  }
}
"""
DEVICES = {"75": "7 5 1024 64", "80": "8 0 2048 164", "89": "8 9 1536 100", "90a": "9 0 2048 228",
           "100f": "10 0 2048 228", "120": "12 0 1536 100"}

PTXAS_ENTRY = re.compile(
    r"entry function '(\w+)' for '(\w+)'.*?(\d+) bytes stack frame, (\d+) bytes spill stores, "
    r"(\d+) bytes spill loads.*?Used (\d+) registers([^\n]*)", re.DOTALL)


def machine_code(*architectures):
    return [f"-gencode=arch=compute_{each},code=sm_{each}" for each in architectures]


@unittest.skipUnless(NVCC, "needs nvcc")
class CompiledKernels(ProjectTest):
    def nvcc(self, *arguments):
        return self.project.check(NVCC, *arguments).stdout

    def kernels(self, binary):
        listing = json.loads(self.project.check(PERFBAND, "show", "--json", binary).stdout)
        return {case["name"]: case["metrics"] for case in listing["cases"]}

    def test_figures_agree_with_ptxas_and_the_occupancy_calculator(self):
        self.project.write("k.cu", RESOURCES)
        log = self.nvcc("-c", "k.cu", "--resource-usage", *machine_code(*DEVICES))
        kernels = self.kernels("k.o")
        entries = PTXAS_ENTRY.findall(log)
        self.assertEqual((len(entries), len(kernels)), (36, 36))
        questions, warps = [], []
        for name, architecture, stack, stores, loads, registers, rest in entries:
            with self.subTest(name=name, architecture=architecture):
                read = kernels[f"{name} [{architecture}]"]
                shared = int((re.findall(r"(\d+) bytes smem", rest) or [0])[0])
                threads = {"narrow": 96, "spilling": 1024}.get(name, 256)
                self.assertEqual(
                    [read[key] for key in ("registers", "stack_bytes", "shared_bytes",
                                           "block_threads")],
                    [int(registers), int(stack), shared, threads])
                # ptxas counts bytes, and one instruction moves 4 to 16.
                self.assertLessEqual(4 * read["spills"], int(stores) + int(loads))
                self.assertGreaterEqual(16 * read["spills"], int(stores) + int(loads))
                self.assertEqual(read["spills"] > 0, name == "spilling")
                self.assertEqual(read["stack_bytes"] > 0, name in ("spilling", "indexed"))
                questions.append(f"{DEVICES[architecture[3:]]} {registers} {shared} {threads}")
                warps.append(read["warps_per_sm"])

        self.project.write("occupancy.cpp", OCCUPANCY)
        self.nvcc("occupancy.cpp", "-cudart=none", "-o", "occupancy")
        answers = self.project.check("./occupancy", *questions).stdout.split()
        self.assertEqual(warps, [int(answer) for answer in answers])

    def test_each_instruction_counts_as_what_it_is(self):
        architectures = ("75", "80", "89", "90a", "100a", "120a")
        self.nvcc("-fatbin", Path(__file__).with_name("kernel_instructions.cu"), "-o", "k.fatbin",
                  *machine_code(*architectures))
        kernels = self.kernels("k.fatbin")
        self.assertLessEqual({"tensor_group_half [sm_90a]", "tensor_fifth_half [sm_100a]",
                              "tensor_scaled_fp4 [sm_120a]", "async_load128_tile [sm_120a]",
                              "load256 [sm_100a]", "async_load64 [sm_80]"}, set(kernels))
        for name, read in kernels.items():
            with self.subTest(name=name):
                for kind, metric in (("fp64", "fp64_ops"), ("tensor_", "tensor_ops"),
                                     ("async", "async_copies"), ("division", "integer_divisions"),
                                     ("dependent", "dependent_launch_ops"),
                                     ("read_only", "readonly_loads"),
                                     ("loop", "loop_readonly_loads")):
                    self.assertEqual(read[metric] > 0,
                                     kind in name and not name.startswith("plain"), metric)
                self.assertEqual(read["group_tensor_ops"] > 0, "group" in name or "fifth" in name)
                self.assertEqual(read["tensor_batch"], int("group" in name))
                for kind in ("load", "store"):
                    bits = int((re.findall(kind + r"(\d+)", name) or [0])[0])
                    self.assertEqual((read[f"{kind}_bits"], read[f"global_{kind}s"] > 0),
                                     (bits, bits > 0), kind)

    def test_every_packaging_gives_the_same_cases(self):
        self.project.write("k.cu", NAMES)
        flags = ["--extended-lambda", "-Xcompiler=-fPIC", "-arch=sm_90"]
        self.nvcc(*flags, "-c", "k.cu")
        expected = self.kernels("k.o")
        self.assertEqual(list(expected), [f"{name} [sm_90]" for name in (
            "each<apply(int*)::{lambda(int)#1}>", "hidden", "local", "twin(float*)", "twin(int*)")])

        self.nvcc(*flags, "k.o", "-o", "program")
        self.project.check("strip", "program")
        self.nvcc(*flags, "k.o", "-shared", "-o", "k.so")
        self.project.check("ar", "rcs", "k.a", "k.o")
        # Another folder and file name change the hashes in the symbols.
        self.project.write("elsewhere/renamed.cu", NAMES)
        for mode, output in (("size", "zstd.o"), ("speed", "lz4.o")):
            self.nvcc(*flags, "-c", "elsewhere/renamed.cu", "-Xfatbin=-compress-all",
                      f"--compress-mode={mode}", "-o", output)
            self.assertLess((self.project.source / output).stat().st_size,
                            (self.project.source / "k.o").stat().st_size - 4000)
        self.nvcc(*flags, "-cubin", "k.cu")
        for binary in ("program", "k.so", "k.a", "zstd.o", "lz4.o", "k.cubin"):
            self.assertEqual(self.kernels(binary), expected, binary)

        whole = (self.project.source / "program").read_bytes()
        self.project.write("cut", whole[:len(whole) // 2])
        self.assert_fails(self.project.perfband("show", "cut"), "cut: truncated or corrupt")

    def test_separable_code_is_read_once_it_is_linked(self):
        self.project.write("k.cu", NAMES)
        self.nvcc("--extended-lambda", "-arch=sm_90", "-dc", "k.cu")
        self.project.check("ar", "rcs", "k.a", "k.o")
        self.assert_fails(self.project.perfband("show", "k.a"), "CUDA_RESOLVE_DEVICE_SYMBOLS")

        log = self.nvcc("-arch=sm_90", "-dlink", "k.o", "--resource-usage", "-o", "link.o")
        self.project.check("ar", "rcs", "k.a", "link.o")
        kernels = self.kernels("k.a")
        self.assertLessEqual({"each<apply(int*)::{lambda(int)#1}> [sm_90]", "local [sm_90]"},
                             set(kernels))
        hidden = kernels["hidden [sm_90]"]
        linked = re.search(r"hiddenEPi':.*?used (\d+) registers.*?(\d+) stack", log, re.DOTALL)
        self.assertEqual((hidden["registers"], hidden["stack_bytes"]),
                         tuple(map(int, linked.groups())))
        self.assertGreaterEqual(hidden["stack_bytes"], 128)
        self.assertGreater(hidden["code_bytes"], 1024, "the called function counts too")

    def test_ptx_alone_is_an_error(self):
        self.project.write("k.cu", "__global__ void k() {}\nint main() {}")
        self.nvcc("-gencode=arch=compute_90,code=compute_90", "k.cu", "-o", "program")
        done = self.project.perfband("show", "program")
        self.assertEqual(done.returncode, 2)
        self.assert_says(done, "program: holds only PTX", "CUDA_ARCHITECTURES")
