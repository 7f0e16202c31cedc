#include "io/text/numbers.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DIGITS = 120,      /* Far more than a double tells apart; later ones are dropped. */
    EXACT_DIGITS = 19,     /* These fit 64 bits. */
    EXACT_POWER = 27,      /* So does 5 to this power. */
    MAX_EXPONENT = 9999999 /* Keeps sums of exponents inside an int. */
};

/* The digits as a whole number, times ten to the exponent. */
typedef struct {
    char digits[MAX_DIGITS + 16];
    int count, exponent;
    uint64_t whole; /* Valid up to EXACT_DIGITS. */
} Decimal;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *scan_digits(const char *text, bool after_point, Decimal *number)
{
    int count = number->count, exponent = number->exponent;
    uint64_t whole = number->whole;
    for (; is_digit(*text); text++) {
        exponent -= after_point;
        if (count == MAX_DIGITS) {
            exponent++;
        } else if (count > 0 || *text != '0') {
            whole = 10 * whole + (uint64_t)(*text - '0');
            number->digits[count++] = *text;
        }
    }
    number->count = count;
    number->exponent = exponent;
    number->whole = whole;
    return text;
}

static const char *scan_exponent(const char *text, Decimal *number)
{
    if (*text != 'e' && *text != 'E' && *text != 'd' && *text != 'D')
        return text;
    const char *digit = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*digit))
        return text;
    int size = 0;
    for (; is_digit(*digit); digit++)
        if (size < MAX_EXPONENT)
            size = 10 * size + (*digit - '0');
    number->exponent += text[1] == '-' ? -size : size;
    return digit;
}

/* Several times faster than strtod. Both operands are exact in a long double, so the result is rounded once there and
 * once to a double. That is the same as one rounding unless the first lands just halfway between two doubles. */
static bool convert_quickly(const Decimal *number, double *value)
{
    static const long double POWERS[EXACT_POWER + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
        1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (LDBL_MANT_DIG < 64 || number->count > EXACT_DIGITS || abs(number->exponent) > EXACT_POWER)
        return false;
    const long double power = POWERS[abs(number->exponent)];
    const long double wide = number->exponent < 0 ? number->whole / power : number->whole * power;
    *value = (double)wide;
    const long double mirrored = wide + (wide - *value);
    return wide == *value || mirrored != (double)mirrored;
}

const char *text_scan_real(const char *text, double *value)
{
    if (!is_digit(text[0]) && !(text[0] == '.' && is_digit(text[1])))
        return NULL;
    Decimal number;
    number.count = number.exponent = 0;
    number.whole = 0;
    text = scan_digits(text, false, &number);
    if (*text == '.')
        text = scan_digits(text + 1, true, &number);
    text = scan_exponent(text, &number);

    if (number.count == 0) {
        *value = 0;
    } else if (!convert_quickly(&number, value)) {
        /* With no decimal point in it, strtod reads this alike in every locale. */
        snprintf(number.digits + number.count, sizeof number.digits - (size_t)number.count, "e%d", number.exponent);
        *value = strtod(number.digits, NULL);
    }
    return text;
}

bool text_to_real(const char *word, double *value)
{
    const char *end = text_scan_real(word + (*word == '-' || *word == '+'), value);
    if (!end || *end != '\0' || !isfinite(*value))
        return false;
    if (*word == '-')
        *value = -*value;
    return true;
}

bool text_to_integer(const char *word, int64_t *value)
{
    const char *first = word + (*word == '-' || *word == '+'), *digit = first;
    int64_t size = 0;
    for (; is_digit(*digit); digit++)
        if (__builtin_mul_overflow(size, 10, &size) || __builtin_add_overflow(size, *digit - '0', &size))
            return false;
    if (digit > first && *digit == '\0') {
        *value = *word == '-' ? -size : size;
        return true;
    }
    double real;
    if (!text_to_real(word, &real) || real != floor(real) || fabs(real) >= 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

static const char *remedy(const char *word)
{
    if (strchr(word, ','))
        return "; write decimals with a point, and part numbers with spaces";
    if (strstr(word, "\xE2\x88\x92") || strstr(word, "\xE2\x80\x93"))
        return "; type its minus sign as a plain '-'";
    return "";
}

bool text_real(TextReader *reader, const char *word, const char *what, double *value)
{
    return text_to_real(word, value) ||
           text_fail(reader, "%s must be a finite number, not '%.40s'%s", what, word, remedy(word));
}

bool text_integer(TextReader *reader, const char *word, const char *what, int64_t least, int64_t most, int64_t *value)
{
    if (!text_to_integer(word, value))
        return text_fail(reader, "%s must be a whole number, not '%.40s'%s", what, word, remedy(word));
    if (*value < least)
        return text_fail(reader, "%s is %" PRId64 "; it must be at least %" PRId64, what, *value, least);
    if (*value > most)
        return text_fail(reader, "%s is %" PRId64 "; it must be at most %" PRId64, what, *value, most);
    return true;
}

bool text_is_real(const char *word)
{
    double value;
    return text_to_real(word, &value);
}
