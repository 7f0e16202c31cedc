#include "md/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_CAPACITY = 2048 };
static const char MORE[] = "\n(more problems follow; fix these first)";

bool md_fail(MdError *err, MdErrorKind kind, const char *format, ...)
{
    char line[LINE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    if (err->count++ == 0)
        err->kind = kind;
    if (err->latest < 0)
        return false;
    size_t used = strlen(err->text);
    if (used + 1 + strlen(line) + sizeof MORE > sizeof err->text) {
        memcpy(err->text + used, MORE, sizeof MORE);
        err->latest = -1;
        return false;
    }
    if (used > 0)
        err->text[used++] = '\n';
    err->latest = (int)used;
    memcpy(err->text + used, line, strlen(line) + 1);
    return false;
}

bool md_pass_on(const MdError *source, MdErrorKind kind, MdError *err)
{
    return source->count == 0 || md_fail(err, kind, "%.*s", (int)strcspn(source->text, "\n"), source->text);
}

bool md_fail_within(MdError *err, const char *format, ...)
{
    char context[LINE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);

    const size_t length = strlen(context);
    if (err->count == 0 || err->latest < 0 || strlen(err->text) + length + 2 + sizeof MORE > sizeof err->text)
        return false;
    char *problem = err->text + err->latest;
    memmove(problem + length + 2, problem, strlen(problem) + 1);
    memcpy(problem, context, length + 1);
    problem[length] = ':';
    problem[length + 1] = ' ';
    return false;
}
