/* Spells a value out as bytes, for the key of a graph. */
#ifndef CUDA_RUNTIME_SPELLING_CUH
#define CUDA_RUNTIME_SPELLING_CUH

#include <string>

/* Padding holds stray bytes, which would make equal values differ. */
template <class T>
void spell(std::string &key, const T &value)
{
    /* Outside a union, GCC clears the wrong bytes after a long array of structs (its bug 115527). */
    union {
        T whole;
    } copy = {value};
#if !defined(__CUDA_ARCH__) && !defined(__clang__)
    __builtin_clear_padding(&copy);
#endif
    key.append(reinterpret_cast<const char *>(&copy), sizeof copy);
}

#endif
