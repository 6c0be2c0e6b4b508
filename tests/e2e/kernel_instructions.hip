// Each class of instruction that perfband counts in AMD code, and each limit on occupancy. It needs
// no ROCm, and is never run. Every kernel has a launch bound, which the compiler's occupancy uses.
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define KERNEL(threads) __attribute__((global, amdgpu_flat_work_group_size(1, threads))) void
#define LANE __builtin_amdgcn_workitem_id_x()
#define UNROLLED _Pragma("unroll") for

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);

template <typename T, int n> using Vector = T __attribute__((ext_vector_type(n)));
struct Triple { float x, y, z; };

template <typename T> KERNEL(256) copy(const T* in, T* out) { out[LANE] = in[LANE]; }
template <typename T> KERNEL(256) widen(const T* in, int* out) { out[LANE] = in[LANE]; }
template <typename T> KERNEL(256) follow(T** p) { *p[LANE] = *p[LANE + 1]; }
template <typename T> KERNEL(256) divide(T* p) { p[LANE] = p[LANE + 1] / p[LANE + 2]; }
KERNEL(256) halves(const short* in, Vector<short, 2>* out, short* high) {
  out[LANE] = {in[3 * LANE], in[5 * LANE + 7]};
  high[LANE] = out[LANE + 9].y;
}

KERNEL(256) doubles(double* p, float* f) {
  const double a = p[LANE], b = p[LANE + 1];
  p[LANE] = a < b ? a * b + 0.123 : __builtin_fmin(a + b, __builtin_fmax(a * 3.7, b)) / a;
  f[LANE] = f[LANE] * 0.9 + b * a;
}

// The literals look like other instructions to a reader that loses step.
KERNEL(256) constants(float* p, unsigned* u, _Float16* h, unsigned n) {
  p[LANE] = (p[LANE] * p[LANE + 1] - 2.34e17F) * -2.35e17F + p[LANE + 2];
  u[LANE] = (u[LANE] ^ 0xdc5c8000U) + (n > 0xdc7c8000U ? n & 0xe05c0000U : 0xdc5e0000U);
  u[LANE + 64] = u[LANE + 7] * 0xdc5e0000U + __builtin_amdgcn_mov_dpp(u[LANE], 0x1b, 15, 15, true);
  h[LANE] = h[LANE] * h[LANE + 1] + _Float16(0.37F);
}

KERNEL(256) matrix(Vector<float, 8>* out, const Vector<_Float16, 16>* in, Vector<double, 4>* d) {
  const auto a = in[LANE];
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__)
  out[LANE].lo = __builtin_amdgcn_mfma_f32_16x16x16f16(a.lo.lo, a.hi.hi, out[LANE].lo, 0, 0, 0);
#elif defined(__GFX11__) && !defined(WAVE64)
  out[LANE] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, a, out[LANE]);
#endif
#if defined(__gfx90a__) || defined(__gfx942__)
  d[LANE] = __builtin_amdgcn_mfma_f64_16x16x4f64(d[0].x, d[1].x, d[LANE], 0, 0, 0);
#endif
}

KERNEL(256) staged(__attribute__((address_space(1))) float* p) {
  SHARED float tile[256];
#if defined(__gfx942__)
  __builtin_amdgcn_global_load_lds(p + LANE, (__attribute__((address_space(3))) float*)tile, 4, 0, 0);
#endif
  p[LANE] = tile[LANE];
}

DEVICE __attribute__((noinline)) float inner(float* p) { return *p * 0.77; }
DEVICE __attribute__((noinline)) float outer(float* p) { return inner(p) + inner(p + 3); }
KERNEL(256) calls(float* p) { p[LANE] = outer(p + LANE) + inner(p); }

KERNEL(256) stack(float* p, int n) {
  volatile float local[40];
  for (int i = 0; i < 40; ++i) local[i] = p[i];
  p[LANE] = local[n];
}

template <int live, int threads> KERNEL(threads) registers(volatile float* p) {
  float held[live];
  UNROLLED(int i = 0; i < live; ++i) held[i] = p[LANE + i];
  UNROLLED(int i = 0; i < live; ++i) p[LANE + i] = held[live - 1 - i];
}

template <int words, int threads> KERNEL(threads) shared(float* p) {
  SHARED float tile[words];
  tile[LANE] = p[LANE];
  __builtin_amdgcn_s_barrier();
  p[LANE] = tile[words - 1 - LANE];
}

#define SCALARS(last) KERNEL(256) scalars_##last() { asm volatile("" ::: "s" #last); }
SCALARS(70) SCALARS(78) SCALARS(86) SCALARS(93) SCALARS(99)

template <int... live> struct Pressures {
  void* kernels[2 * sizeof...(live)] = {(void*)registers<live, 256>..., (void*)registers<live, 768>...};
};
Pressures<20, 44, 60, 70, 84, 100, 124, 165, 200> pressures;

void* instances[] = {
    (void*)copy<char>, (void*)copy<short>, (void*)copy<float>, (void*)copy<double>,
    (void*)copy<Triple>, (void*)copy<Vector<float, 4>>, (void*)widen<signed char>,
    (void*)widen<short>, (void*)follow<char>, (void*)follow<Vector<float, 4>>, (void*)divide<int>,
    (void*)divide<unsigned long>, (void*)divide<float>, (void*)shared<1024, 256>,
    (void*)shared<3072, 256>, (void*)shared<5120, 256>, (void*)shared<9216, 512>,
    (void*)shared<16384, 256>, (void*)shared<2048, 768>};
