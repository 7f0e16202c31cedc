/* Single-precision arithmetic that compiles as scalar C, inside SIMD loops and as CUDA.
 *
 * Compilers may not fuse operations on their own here, so a formula rounds alike wherever it is inlined. */
#ifndef MD_MATH_REAL_H
#define MD_MATH_REAL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define MD_INLINE static __host__ __device__ __forceinline__
#else
#define MD_INLINE static inline __attribute__((always_inline))
#endif

#ifdef __CUDA_ARCH__
#define MD_UNROLL _Pragma("unroll")
#else
#define MD_UNROLL
#endif

#define MD_ALIGNED __attribute__((aligned(16)))

MD_INLINE uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

MD_INLINE float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* a b + c */
MD_INLINE float madd(float a, float b, float c)
{
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMAF) || defined(__FMA__)
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/* Keeps nvcc from moving the work behind a value into a branch, or from repeating it inside a loop. */
MD_INLINE float settled(float value)
{
#ifdef __CUDA_ARCH__
    asm("" : "+f"(value));
#endif
    return value;
}

/* A NaN becomes `low`, so the result is safe as an index. */
MD_INLINE float clamp(float x, float low, float high)
{
#ifdef __CUDA_ARCH__
    return fminf(fmaxf(x, low), high);
#else
    const float raised = x > low ? x : low;
    return raised < high ? raised : high;
#endif
}

/* On a CPU, fmin and fmax would be calls to the C library. */
MD_INLINE double wide_clamp(double x, double low, double high)
{
#ifdef __CUDA_ARCH__
    return fmin(fmax(x, low), high);
#else
    const double raised = x > low ? x : low;
    return raised < high ? raised : high;
#endif
}

#ifdef __CUDA_ARCH__
MD_INLINE float inverse(float x)
{
    return __fdividef(1, x);
}

MD_INLINE float inverse_root(float x)
{
    return rsqrtf(x);
}

/* Of a positive number. */
MD_INLINE float square_root(float x)
{
    return x * rsqrtf(x);
}

MD_INLINE float two_to_the(float x)
{
    return exp2f(x);
}

MD_INLINE float exponential(float x)
{
    return __expf(x);
}

MD_INLINE float logarithm(float x)
{
    return __logf(x);
}
#else
MD_INLINE float inverse(float x)
{
    return 1 / x;
}

MD_INLINE float inverse_root(float x)
{
    return 1 / sqrtf(x);
}

MD_INLINE float square_root(float x)
{
    return sqrtf(x);
}

/* Calls to the C library would keep a loop from using SIMD. e^x = 2^n e^r, with e^r from its series. */
MD_INLINE float exponential(float x)
{
    const float rounder = 12582912, ln2_high = 0.693359375F, ln2_low = -2.12194440e-4F;
    const float bounded = clamp(x, -80, 88), shifted = madd(bounded, (float)M_LOG2E, rounder), n = shifted - rounder;
    const float r = madd(n, -ln2_low, madd(n, -ln2_high, bounded)), r2 = r * r;
    const float high = madd(madd(r, 1.F / 5040, 1.F / 720), r2, madd(r, 1.F / 120, 1.F / 24));
    const float series = 1 + madd(madd(high, r2, madd(r, 1.F / 6, 0.5F)), r2, r);
    const float value = series * float_of((bits_of(shifted) + 127) << 23);
    return x < -80 ? 0 : value;
}

/* Likewise, with a polynomial fitted for r within ±1/2. The limits work on bits: for a choice between floats, GCC would
 * work out the constant case apart, and blend it in at each operation. */
MD_INLINE float two_to_the(float x)
{
    const int32_t bits = (int32_t)bits_of(x), most = (int32_t)bits_of(127);
    const float rounder = 12582912, bounded = float_of((uint32_t)(bits < most ? bits : most));
    const float shifted = bounded + rounder, r = bounded - (shifted - rounder), r2 = r * r;
    const float high = madd(madd(r, 0.000153707048F, 0.00133998483F), r2, madd(r, 0.00961837325F, 0.0555032904F));
    const float series = madd(madd(high, r2, madd(r, 0.240226485F, 0.693147206F)), r, 1);
    return float_of((bits_of(series) + (bits_of(shifted) << 23)) & -(uint32_t)(x >= -115));
}

/* For positive x = 2^n m, with m near 1: log m = 2 artanh((m - 1)/(m + 1)). */
MD_INLINE float logarithm(float x)
{
    const uint32_t root_half = 0x3f3504f3, from_root_half = bits_of(x) - root_half;
    const float n = (float)((int32_t)from_root_half >> 23), m = float_of((from_root_half & 0x7fffff) + root_half);
    const float s = (m - 1) / (m + 1), s2 = s * s;
    const float series = madd(madd(madd(madd(s2, 2.F / 9, 2.F / 7), s2, 2.F / 5), s2, 2.F / 3), s2, 2);
    return madd(n, (float)M_LN2, s * series);
}
#endif

typedef struct {
    float x, y, z;
} Vec3;

/* A vector and one more number, which a GPU loads in one piece. */
typedef struct MD_ALIGNED {
    Vec3 xyz;
    float w;
} Vec4;

MD_INLINE Vec3 vec3(float x, float y, float z)
{
    const Vec3 v = {x, y, z};
    return v;
}

MD_INLINE Vec4 vec4(Vec3 xyz, float w)
{
    const Vec4 v = {xyz, w};
    return v;
}

MD_INLINE Vec3 plus(Vec3 a, Vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

MD_INLINE Vec3 minus(Vec3 a, Vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

MD_INLINE Vec3 scaled(Vec3 v, float factor)
{
    return vec3(v.x * factor, v.y * factor, v.z * factor);
}

/* a + factor b */
MD_INLINE Vec3 plus_scaled(Vec3 a, float factor, Vec3 b)
{
    return vec3(madd(factor, b.x, a.x), madd(factor, b.y, a.y), madd(factor, b.z, a.z));
}

MD_INLINE Vec3 cross(Vec3 a, Vec3 b)
{
    return vec3(madd(a.y, b.z, -a.z * b.y), madd(a.z, b.x, -a.x * b.z), madd(a.x, b.y, -a.y * b.x));
}

MD_INLINE void store_vector(Vec3 v, float out[3])
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

/* a.b + c */
MD_INLINE float dot_plus(Vec3 a, Vec3 b, float c)
{
    return madd(a.z, b.z, madd(a.y, b.y, madd(a.x, b.x, c)));
}

MD_INLINE float dot(Vec3 a, Vec3 b)
{
    return madd(a.z, b.z, madd(a.y, b.y, a.x * b.x));
}

#endif
