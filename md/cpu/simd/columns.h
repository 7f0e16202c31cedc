/* A block's positions or vectors, word by word, so that a loop over its particles becomes SIMD. */
#ifndef MD_CPU_SIMD_COLUMNS_H
#define MD_CPU_SIMD_COLUMNS_H

#include "md/cpu/simd/lanes.h"

typedef struct {
    uint32_t x[BLOCK], y[BLOCK], z[BLOCK], w[BLOCK];
} __attribute__((aligned(64))) Columns;

/* From the first four words of BLOCK items that are `spacing` bytes apart. */
MD_INLINE void load_spaced_columns(const void *items, size_t spacing, Columns *restrict columns)
{
    for (int first = 0; first < BLOCK; first += LANES) {
        FixedPosition item[LANES];
        for (int k = 0; k < LANES; k++)
            memcpy(&item[k], (const char *)items + (size_t)(first + k) * spacing, sizeof *item);
        const PositionLanes lanes = load_positions(item, IN_ORDER);
        *(Words *)&columns->x[first] = lanes.x;
        *(Words *)&columns->y[first] = lanes.y;
        *(Words *)&columns->z[first] = lanes.z;
        *(Words *)&columns->w[first] = lanes.payload;
    }
}

MD_INLINE void load_columns(const void *items, Columns *restrict columns)
{
    load_spaced_columns(items, sizeof(Vec4), columns);
}

MD_INLINE void store_columns(const Columns *restrict columns, void *items)
{
    for (int first = 0; first < BLOCK; first += LANES) {
        const Vec4Lanes pairs =
            by_lane((Vec4Lanes){{*(const Floats *)&columns->x[first], *(const Floats *)&columns->y[first],
                                 *(const Floats *)&columns->z[first], *(const Floats *)&columns->w[first]}});
        for (int lane = 0; lane < LANES; lane++)
            ((FourFloats *)items)[first + lane] = vec4_of_lane(&pairs, lane);
    }
}

MD_INLINE FixedPosition position_at(const Columns *columns, int k)
{
    return fixed_position(columns->x[k], columns->y[k], columns->z[k], columns->w[k]);
}

MD_INLINE void set_position(Columns *columns, int k, FixedPosition position)
{
    columns->x[k] = position.x;
    columns->y[k] = position.y;
    columns->z[k] = position.z;
    columns->w[k] = position.payload;
}

MD_INLINE Vec4 vec4_at(const Columns *columns, int k)
{
    return vec4(vec3(float_of(columns->x[k]), float_of(columns->y[k]), float_of(columns->z[k])),
                float_of(columns->w[k]));
}

MD_INLINE void set_vec4(Columns *columns, int k, Vec4 v)
{
    set_position(columns, k, fixed_position(bits_of(v.xyz.x), bits_of(v.xyz.y), bits_of(v.xyz.z), bits_of(v.w)));
}

#endif
