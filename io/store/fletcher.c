/* Modulo 65535, `plain` is the sum of the 16-bit words, and `running` the sum of `plain` after each word. */
#include "io/store/fletcher.h"

#include <endian.h>
#include <string.h>

/* Over more rows, a lane's running sum could overflow. */
enum { LANES = 8, MOST_ROWS = 256, MODULUS = 65535 };

typedef uint32_t Lanes __attribute__((vector_size(LANES * sizeof(uint32_t))));

typedef struct {
    uint64_t plain, running;
} Sums;

#ifdef __x86_64__
#define WITH_WIDEST_REGISTERS __attribute__((target_clones("avx2", "default")))
#else
#define WITH_WIDEST_REGISTERS
#endif

/* Only zero stays zero. */
static uint64_t reduce(uint64_t sum)
{
    return sum == 0 ? 0 : (sum - 1) % MODULUS + 1;
}

/* Each word of a row has sums of its own, which are weighted by its place afterwards. */
WITH_WIDEST_REGISTERS static Sums add_rows(Sums sums, const char *bytes, size_t rows)
{
    enum { WORDS = 2 * LANES, LOW_PLACE = BYTE_ORDER == BIG_ENDIAN };
    Lanes low = {0}, high = {0}, low_running = {0}, high_running = {0};
    for (size_t row = 0; row < rows; row++) {
        Lanes pairs;
        memcpy(&pairs, bytes + row * sizeof pairs, sizeof pairs);
        low += pairs;
        high += pairs >> 16;
        low_running += low;
        high_running += high;
    }
    /* The high words went into the low sums too, which saves masking each. */
    low -= high << 16;
    low_running -= high_running << 16;
    sums.running += rows * WORDS * sums.plain;
    for (uint64_t lane = 0; lane < LANES; lane++) {
        sums.plain += (uint64_t)low[lane] + high[lane];
        sums.running += WORDS * ((uint64_t)low_running[lane] + high_running[lane]) -
                        (2 * lane + LOW_PLACE) * low[lane] - (2 * lane + 1 - LOW_PLACE) * high[lane];
    }
    return (Sums){reduce(sums.plain), reduce(sums.running)};
}

uint32_t fletcher32(const void *bytes, size_t size)
{
    const char *next = bytes, *end = next + size;
    Sums sums = {0};
    for (size_t left = size / sizeof(Lanes), rows; left > 0; left -= rows, next += rows * sizeof(Lanes)) {
        rows = left < MOST_ROWS ? left : MOST_ROWS;
        sums = add_rows(sums, next, rows);
    }
    for (uint16_t word; next < end; next += sizeof word) {
        memcpy(&word, next, sizeof word);
        sums.plain += word;
        sums.running += sums.plain;
    }
    /* HDF5 reads the words as big-endian. Swapping their bytes swaps those of the sums. */
    const uint32_t plain = be16toh((uint16_t)reduce(sums.plain)), running = be16toh((uint16_t)reduce(sums.running));
    return htole32(running << 16 | plain);
}
