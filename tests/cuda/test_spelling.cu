/* A graph's key must change with every byte of its arguments, or it would replay other work, and with none of their
 * padding, or it would never recur. */
#include <csetjmp>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstring>

extern "C" {
#include <cmocka.h>
}

#include "cuda/runtime/spelling.cuh"

struct Bath {
    bool is_on;
    double temperature;
};

/* As a step's coupling has them. */
struct Arguments {
    Bath baths[8];
    bool moves_box;
    double mass, inverse_mass;
    int count;
};

static std::string key_with_byte(size_t offset, unsigned char byte)
{
    unsigned char bytes[sizeof(Arguments)] = {};
    bytes[offset] = byte;
    Arguments arguments;
    memcpy(&arguments, bytes, sizeof bytes);
    std::string key;
    spell(key, arguments);
    return key;
}

static bool is_padding(size_t offset)
{
    if (offset < offsetof(Arguments, mass))
        return offset % sizeof(Bath) >= sizeof(bool) && offset % sizeof(Bath) < offsetof(Bath, temperature);
    return offset >= offsetof(Arguments, count) + sizeof(int);
}

static void every_byte_of_a_member_counts(void **)
{
    for (size_t offset = 0; offset < sizeof(Arguments); offset++)
        assert_true(is_padding(offset) || key_with_byte(offset, 0) != key_with_byte(offset, 1));
}

static void padding_does_not_count(void **)
{
#ifdef __clang__
    skip(); /* It cannot clear padding, so fewer graphs recur. */
#endif
    for (size_t offset = 0; offset < sizeof(Arguments); offset++)
        assert_true(!is_padding(offset) || key_with_byte(offset, 0) == key_with_byte(offset, 1));
}

int main()
{
    const CMUnitTest tests[] = {cmocka_unit_test(every_byte_of_a_member_counts),
                                cmocka_unit_test(padding_does_not_count)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
