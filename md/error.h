/* Errors are values. The library never prints or exits: it describes what went wrong and returns false. */
#ifndef MD_ERROR_H
#define MD_ERROR_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MD_OK, MD_BAD_INPUT, MD_FAILURE } MdErrorKind;

enum { MD_ERROR_CAPACITY = 8192 };

/* Start from `MdError err = {0}`. Each problem is one line of `text`, so a whole input can be judged in one go.
 * The same type collects warnings. */
typedef struct {
    MdErrorKind kind; /* Of the first problem. */
    int count;        /* Every problem, also those for which `text` had no room. */
    int latest;       /* Where the latest problem starts in `text`, or -1 if it did not fit. */
    char text[MD_ERROR_CAPACITY];
} MdError;

/* Adds a problem. Returns false, so that a caller can `return md_fail(...)`. */
bool md_fail(MdError *err, MdErrorKind kind, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* True if `source` has no problem. Otherwise adds its first, from which the rest follow. */
bool md_pass_on(const MdError *source, MdErrorKind kind, MdError *err);

/* Puts "context: " before the latest problem. Returns false. */
bool md_fail_within(MdError *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

#ifdef __cplusplus
}
#endif
#endif
