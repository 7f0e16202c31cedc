#include "io/text/columns.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "io/text/numbers.h"
#include "io/text/words.h"

static const double LARGEST = 1e30; /* It leaves room for a change of units. */

const char *text_field(const char *line, int from, int width, char copy[TEXT_FIELD_CAPACITY])
{
    line += strnlen(line, (size_t)from);
    *(char *)mempcpy(copy, line, strnlen(line, (size_t)width)) = '\0';
    char *word;
    return text_split(copy, &word, 1) == 1 ? word : NULL;
}

bool text_real_fields(TextReader *reader, const char *line, int from, int width, int count, const char *what,
                      double *values)
{
    const size_t length = strlen(line);
    const size_t used = strnlen(line, (size_t)from + (size_t)count * (size_t)width);
    if (memchr(line, '\t', used) || memmem(line, used, "\xC2\xA0", 2))
        return text_fail(reader, "a tab or a no-break space shifts the columns of this line; use plain spaces");
    for (int k = 0; k < count; k++, from += width) {
        const int end = from + width;
        if (length < (size_t)end)
            return text_fail(reader,
                             "the line ends before columns %d-%d, which must hold %s; restore its spaces, or copy the "
                             "file again if it was cut short",
                             from + 1, end, what);
        char copy[TEXT_FIELD_CAPACITY];
        const char *word = text_field(line, from, width, copy);
        if (!word || line[end - 1] == ' ' || !text_to_real(word, &values[k]))
            return text_fail(reader,
                             "columns %d-%d must hold %s, not \"%.*s\"; put a number there that ends in column %d",
                             from + 1, end, what, width, line + from, end);
        if (fabs(values[k]) > LARGEST)
            return text_fail(reader, "%s is out of range for %s; correct it", word, what);
    }
    return true;
}

bool text_is_record(const char *line, const char *name)
{
    const size_t length = strlen(name);
    return strncasecmp(line, name, length) == 0 && !isalpha((unsigned char)line[length]) && line[length] != '_';
}
