/* Rounding that loses nothing on average.
 *
 * A change under half of a number's last place would be rounded away at every step, so a weak field would never speed
 * up a fast particle. A dither within half a place, added first, lets it through in the right fraction of the steps. */
#ifndef MD_MATH_DITHER_H
#define MD_MATH_DITHER_H

#include "md/math/real.h"

/* Within ±1/2. */
MD_INLINE float dither_from(uint32_t bits)
{
    return (float)((int32_t)bits >> 9 | 1) * 0x1p-23F;
}

/* Multiples of the golden ratio spread more evenly than random numbers, so errors do not add up. */
MD_INLINE float dither_at(int64_t step, bool opens)
{
    return dither_from((uint32_t)step * 0x9E3779B9U + (opens ? 1U << 31 : 0));
}

/* For a change that depends on the latest step's rounding, as a thermostat's does. Its dither must be independent of
 * that step's. */
MD_INLINE float scrambled_dither_at(int64_t step)
{
    const uint32_t once = (uint32_t)step * 0x9E3779B9U, twice = (once ^ once >> 16) * 0x85EBCA6BU;
    return dither_from((twice ^ twice >> 13) * 0xC2B2AE35U);
}

/* At a power of two the places on its two sides differ, so the one that the dither points to counts. */
MD_INLINE float dithered_sum(float x, float change, float dither)
{
    const float leading_bit = float_of((bits_of(x) - (x * dither < 0)) & 0x7f800000);
    return x + madd(leading_bit, 0x1p-23F * dither, change);
}

MD_INLINE Vec3 dithered_plus(Vec3 v, Vec3 change, float dither)
{
    return vec3(dithered_sum(v.x, change.x, dither), dithered_sum(v.y, change.y, dither),
                dithered_sum(v.z, change.z, dither));
}

#endif
