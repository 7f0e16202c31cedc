/* The lengths for which a Fourier transform is quick. */
#ifndef MD_MODEL_TRANSFORM_SIZE_H
#define MD_MODEL_TRANSFORM_SIZE_H

#include <stdint.h>

/* The least size from `least` on that has no prime factor above `largest_prime`. */
static inline int64_t md_smooth_size(int64_t least, int largest_prime)
{
    for (int64_t size = least > 1 ? least : 1;; size++) {
        int64_t rest = size;
        for (int factor = 2; factor <= largest_prime; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return size;
    }
}

#endif
