/* Copies one particle's rows of several arrays: to another slot, into a message, or out of one. */
#ifndef MD_PARTICLES_ROWS_H
#define MD_PARTICLES_ROWS_H

#include "md/particles/arrays.h"

/* An ArrayId that stands for all SORTED arrays. */
enum { WHOLE_PARTICLES = NO_ARRAY };

/* Rows that are a multiple of 16 bytes long must be aligned to that. */
MD_INLINE void copy_row(void *to, const void *from, int bytes)
{
#ifdef __CUDA_ARCH__
    if (bytes % 16 == 0) {
        for (int k = 0; k < bytes / 16; k++)
            ((uint4 *)to)[k] = ((const uint4 *)from)[k];
        return;
    }
#endif
    memcpy(to, from, bytes); /* NOLINT(clang-analyzer-core.NonNullParamChecker): layouts list only arrays that exist. */
}

/* Where the arrays' rows stand in one particle's row of a message. */
typedef struct {
    int count, bytes;
    struct {
        char *array;
        int bytes, offset;
    } part[MOST_SORTED_ARRAYS];
} RowLayout;

static inline RowLayout rows_from(ArrayId first, const ArrayTable *table, const Arrays *arrays, int64_t step,
                                  ArrayId what)
{
    RowLayout layout = {0};
    for (ArrayId id = first; id < table->count; id++)
        if (what == WHOLE_PARTICLES ? (table->spec[id].flags & SORTED) != 0 : id == what) {
            const int k = layout.count++;
            layout.part[k].array = (char *)arrays->at[twin_at(table, id, step)];
            layout.part[k].bytes = (int)row_bytes(&table->spec[id]);
            layout.part[k].offset = layout.bytes;
            layout.bytes += (layout.part[k].bytes + 15) / 16 * 16;
        }
    return layout;
}

static inline RowLayout row_layout(const ArrayTable *table, const Arrays *arrays, int64_t step, ArrayId what)
{
    return rows_from(0, table, arrays, step, what);
}

/* The SORTED arrays that move_to_slot does not move itself. */
static inline RowLayout other_sorted_arrays(const ArrayTable *table, const Arrays *arrays, int64_t step)
{
    return rows_from(ARRAY_MARK, table, arrays, step, WHOLE_PARTICLES);
}

MD_INLINE void move_rows(const RowLayout *from, int64_t old_slot, const RowLayout *to, int64_t slot)
{
    for (int k = 0; k < from->count; k++)
        copy_row(to->part[k].array + slot * to->part[k].bytes, from->part[k].array + old_slot * to->part[k].bytes,
                 to->part[k].bytes);
}

MD_INLINE void pack_row(const RowLayout *layout, int64_t slot, void *message, int64_t row)
{
    for (int k = 0; k < layout->count; k++)
        copy_row((char *)message + row * layout->bytes + layout->part[k].offset,
                 layout->part[k].array + slot * layout->part[k].bytes, layout->part[k].bytes);
}

MD_INLINE void unpack_row(const RowLayout *layout, int64_t slot, const void *message, int64_t row)
{
    for (int k = 0; k < layout->count; k++)
        copy_row(layout->part[k].array + slot * layout->part[k].bytes,
                 (const char *)message + row * layout->bytes + layout->part[k].offset, layout->part[k].bytes);
}

#endif
