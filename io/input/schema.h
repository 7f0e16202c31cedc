/* Every key of an input, described once. Validation, hints, defaults, the restart check and the reference page all
 * walk these tables. A new feature adds its rows to schema.c and a builder to build.h. */
#ifndef IO_INPUT_SCHEMA_H
#define IO_INPUT_SCHEMA_H

#include "io/input/syntax/setting.h"
#include "md/model/terms.h"

typedef enum {
    KEY_REAL,
    KEY_INTEGER,
    KEY_BOOLEAN,
    KEY_NAME,
    KEY_TEXT,
    KEY_PATH,
    KEY_CHOICE,
    KEY_GROUP,
    KEY_BOOLEAN_OR_TEXT
} KeyType;

/* How many values a key takes. Where it takes a LIST, a lone value serves too. */
typedef enum { ONE, TWO, THREE, ONE_OR_TWO, ONE_OR_THREE, LIST, THREE_OR_SIX, ONE_THREE_OR_SIX } KeyShape;

/* What a restart may change. */
typedef enum { FIXED, FREE, FREE_IN_LATEST_STAGE } KeyFreedom;

typedef struct Key Key;
struct Key {
    const char *name; /* NULL ends a table. */
    KeyType type;
    KeyShape shape;
    MdRange range;
    int most_items; /* Of a LIST; 0 for no limit. */
    double maximum; /* 0 for none. */
    bool required;
    bool selects;        /* A choice that decides which of its group's keys apply; first in its table. */
    bool has_parameters; /* The group's keys go by style, so its builder validates it. */
    KeyFreedom freedom;
    const char *fallback;       /* The default, as it would be written. */
    const char *const *choices; /* In the order of the enum that they stand for, then NULL. */
    const char *only;           /* The values of the selecting key to which this one applies, with spaces between. */
    const Key *members;
    const char *help;
};

/* The top group. */
const Key *schema_root(void);

/* NULL if `keys` has no such key, or is itself NULL. */
const Key *schema_find(const Key *keys, const char *name);

/* What a key takes, as in "three integers above 0". */
enum { DESCRIPTION_CAPACITY = 400 };
void schema_describe(const Key *key, char text[DESCRIPTION_CAPACITY]);

/* Checks a group and all below it, fills in defaults, and gives each value its key's type and spelling. What is wrong
 * is marked as broken. `selected` is the choice that `only` refers to, unless the group makes its own. */
bool validate_group(Setting *group, const Key *keys, const char *selected, MdError *err);

/* Marks a setting, and all that holds it, as broken. Returns false. */
bool mark_broken(Setting *setting);

#endif
