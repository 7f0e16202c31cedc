/* Eight positions at a time, through the vector types that GCC and Clang map onto any instruction set. */
#ifndef MD_CPU_SIMD_LANES_H
#define MD_CPU_SIMD_LANES_H

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "md/cpu/cpu.h"

/* A name for this instruction set's copy of a function. The build defines INSTRUCTION_SET. */
#define JOIN_NAMES(name, suffix) name##_##suffix
#define WITH_SUFFIX(name, suffix) JOIN_NAMES(name, suffix)
#define SIMD(name) WITH_SUFFIX(name, INSTRUCTION_SET)

#define AS_DECLARATION(id, name, prefix, help) void SIMD(cpu_##prefix##_pass)(Cpu * cpu, const Force *force, Pass pass);
FORCE_KINDS(AS_DECLARATION)
#undef AS_DECLARATION

/* Promises that a loop's rounds do not depend on each other. Under `omp simd`, GCC would keep every local struct in
 * memory, and give up. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t Words __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t PositionWords __attribute__((vector_size(sizeof(FixedPosition)), may_alias));

/* GCC has the first only from version 12 on, and Clang lacks the second. */
#if __has_builtin(__builtin_shufflevector)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Ints){__VA_ARGS__})
#endif

static const uint32_t IN_ORDER[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};

/* Lists are too large for the cache, and the processor does not see by itself that they are read in order. */
MD_INLINE void prefetch_entries(const uint32_t *entry)
{
    const uintptr_t bytes_ahead = 2048;
    __builtin_prefetch((const void *)((uintptr_t)entry + bytes_ahead)); /* NOLINT(performance-no-int-to-ptr) */
}

MD_INLINE Floats every_lane(float x)
{
    return (Floats){x, x, x, x, x, x, x, x};
}

MD_INLINE Floats madd_lanes(Floats a, Floats b, Floats c)
{
#ifdef __AVX2__
    return _mm256_fmadd_ps(a, b, c);
#else
    return a * b + c;
#endif
}

MD_INLINE float sum_lanes(Floats v)
{
    const Floats fours = v + SHUFFLE(v, v, 4, 5, 6, 7, 0, 1, 2, 3);
    const Floats twos = fours + SHUFFLE(fours, fours, 2, 3, 0, 1, 6, 7, 4, 5);
    return twos[0] + twos[1];
}

/* Bit k is set if lane k of a comparison is true. */
MD_INLINE unsigned lane_bits(Ints comparison)
{
#ifdef __AVX2__
    return (unsigned)_mm256_movemask_ps((__m256)comparison);
#else
    unsigned bits = 0;
    for (int k = 0; k < LANES; k++)
        bits |= (comparison[k] & 1U) << k;
    return bits;
#endif
}

typedef struct {
    Words x, y, z, payload;
} PositionLanes;

MD_INLINE Words two_positions(const FixedPosition *low, const FixedPosition *high)
{
#ifdef __AVX2__
    return (Words)_mm256_loadu2_m128i((const __m128i *)high, (const __m128i *)low);
#elif __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(*(const PositionWords *)low, *(const PositionWords *)high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
    const PositionWords a = *(const PositionWords *)low, b = *(const PositionWords *)high;
    return (Words){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
#endif
}

/* Transposes each half of four registers. */
MD_INLINE PositionLanes transposed(Words a, Words b, Words c, Words d)
{
    const Words xy_ab = SHUFFLE(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
    const Words xy_cd = SHUFFLE(c, d, 0, 8, 1, 9, 4, 12, 5, 13);
    const Words zt_ab = SHUFFLE(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
    const Words zt_cd = SHUFFLE(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
    return (PositionLanes){
        SHUFFLE(xy_ab, xy_cd, 0, 1, 8, 9, 4, 5, 12, 13), SHUFFLE(xy_ab, xy_cd, 2, 3, 10, 11, 6, 7, 14, 15),
        SHUFFLE(zt_ab, zt_cd, 0, 1, 8, 9, 4, 5, 12, 13), SHUFFLE(zt_ab, zt_cd, 2, 3, 10, 11, 6, 7, 14, 15)};
}

/* Loads whole positions and transposes them, which is faster than a gather for each coordinate. */
MD_INLINE PositionLanes load_positions(const FixedPosition *positions, const uint32_t slot[LANES])
{
    return transposed(two_positions(&positions[slot[0]], &positions[slot[4]]),
                      two_positions(&positions[slot[1]], &positions[slot[5]]),
                      two_positions(&positions[slot[2]], &positions[slot[6]]),
                      two_positions(&positions[slot[3]], &positions[slot[7]]));
}

typedef float FourFloats __attribute__((vector_size(sizeof(Vec4)), may_alias));

typedef struct {
    Floats word[4];
} Vec4Lanes;

MD_INLINE FourFloats half_of(Floats v, int half)
{
#ifdef __AVX2__
    return half ? _mm256_extractf128_ps(v, 1) : _mm256_castps256_ps128(v);
#else
    return (FourFloats){v[4 * half], v[4 * half + 1], v[4 * half + 2], v[4 * half + 3]};
#endif
}

/* The way back: register k receives the Vec4 of lanes k and k + 4. */
MD_INLINE Vec4Lanes by_lane(Vec4Lanes v)
{
    const PositionLanes t = transposed((Words)v.word[0], (Words)v.word[1], (Words)v.word[2], (Words)v.word[3]);
    return (Vec4Lanes){{(Floats)t.x, (Floats)t.y, (Floats)t.z, (Floats)t.payload}};
}

/* Of what by_lane gives. */
MD_INLINE FourFloats vec4_of_lane(const Vec4Lanes *pairs, int lane)
{
    return half_of(pairs->word[lane % 4], lane / 4);
}

typedef struct {
    Floats x, y, z, r2;
} Separations;

/* As `separation` and `dot`: own - others. */
MD_INLINE Separations separations(const Metric *m, bool tilted, FixedPosition own, PositionLanes others)
{
    const Floats a = __builtin_convertvector((Ints)(own.x - others.x), Floats);
    const Floats b = __builtin_convertvector((Ints)(own.y - others.y), Floats);
    const Floats c = __builtin_convertvector((Ints)(own.z - others.z), Floats);
    Separations d = {m->xx * a, m->yy * b, m->zz * c, every_lane(0)};
    if (tilted) {
        d.x = madd_lanes(every_lane(m->xz), c, madd_lanes(every_lane(m->xy), b, d.x));
        d.y = madd_lanes(every_lane(m->yz), c, d.y);
    }
    d.r2 = madd_lanes(d.z, d.z, madd_lanes(d.y, d.y, d.x * d.x));
    return d;
}

#endif
