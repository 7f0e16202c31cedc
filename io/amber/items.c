/* From the rows of the file's lists to the items and types of the model. */
#include <stdlib.h>
#include <string.h>

#include "io/amber/reading.h"
#include "io/structure/type_tables.h"
#include "md/model/bonded_styles.h"
#include "md/model/memory.h"

static bool read_row(Reading *reading, RowList list, const int32_t *values, Row *row)
{
    SectionFile *file = &reading->file;
    if (values[list.size] < 1 || values[list.size] > list.type_count)
        return section_fail(file, list.section, row->index + list.size, "there is no type %d among %d" DAMAGED,
                            values[list.size], list.type_count);
    row->item.type = values[list.size] - 1;
    for (int k = 0; k < list.size; k++) {
        const int32_t atom = row->item.particle[k] = list.counts_from_one ? values[k] - 1 : abs(values[k]) / 3;
        if (atom < 0 || atom >= reading->pointers[NATOM] || (!list.counts_from_one && values[k] % 3 != 0))
            return section_fail(file, list.section, row->index + k, "%d stands for none of the %d atoms" DAMAGED,
                                values[k], reading->pointers[NATOM]);
        for (int earlier = 0; earlier < k; earlier++)
            if (row->item.particle[earlier] == atom)
                return section_fail(file, list.section, row->index + k, "a term has atom %d twice" DAMAGED, atom + 1);
    }
    row->is_improper = list.size == 4 && values[3] < 0;
    row->has_pair = list.size == 4 && values[2] >= 0 && values[3] >= 0;
    return true;
}

bool read_rows(Reading *reading, RowList list, Rows *rows)
{
    const int width = list.size + 1;
    const int32_t *values = section_integers(&reading->file, list.section, list.count * width, -INT32_MAX, INT32_MAX);
    if (!values || !md_enlarge(&rows->rows, rows->count, rows->count + list.count + 1, sizeof(Row), "a topology",
                               reading->file.err))
        return false;
    for (int64_t k = 0; k < list.count; k++) {
        Row *row = &rows->rows[rows->count++];
        *row = (Row){.section = list.section, .index = k * width};
        if (!read_row(reading, list, values + row->index, row))
            return false;
    }
    return true;
}

bool has_extra_point(const Reading *reading, const MdBonded *item, int size)
{
    for (int k = 0; k < size; k++)
        if (reading->model->system.mass[item->particle[k]] == 0)
            return true;
    return false;
}

static bool make_room(void *array, int64_t count, int64_t *room, size_t size, MdError *err)
{
    if (count < *room)
        return true;
    *room = 2 * count + 16;
    return md_enlarge(array, count, *room, size, "a topology", err);
}

/* The types of a kind stand in a hash table, each as its number from 1. */
enum { SLOT_BITS = 18, SLOTS = 1 << SLOT_BITS };
_Static_assert(SLOTS > 2 * MAX_BONDED_TYPES, "the table stays sparse");

static int32_t *slot_for(int32_t *slots, const MdBondedCoeffs *types, const MdBondedCoeffs *coeffs)
{
    uint64_t hash = 0, bits[sizeof coeffs->parameters / sizeof(uint64_t)];
    memcpy(bits, coeffs->parameters, sizeof bits);
    for (size_t k = 0; k < sizeof bits / sizeof *bits; k++)
        hash = (hash ^ hash >> 32 ^ bits[k]) * 0x9E3779B97F4A7C15U;
    for (uint64_t at = hash >> (64 - SLOT_BITS);; at = (at + 1) % SLOTS) {
        const MdBondedCoeffs *known = slots[at] ? &types[slots[at] - 1] : NULL;
        if (!known || (known->style == coeffs->style && known->constrained == coeffs->constrained &&
                       memcmp((const void *)known->parameters, bits, sizeof bits) == 0))
            return &slots[at];
    }
}

bool add_item(Reading *reading, MdBondedKind kind, MdBonded item, const MdBondedCoeffs *coeffs)
{
    MdError *err = reading->file.err;
    MdBondedList *list = &reading->model->system.bonded[kind];
    MdBondedTerm *term = &reading->model->molecules.terms[kind];
    int32_t **slots = &reading->known_types[kind];
    if (!*slots && !(*slots = md_allocate(SLOTS, sizeof **slots, "a topology", err)))
        return false;
    int32_t *slot = slot_for(*slots, term->coeffs, coeffs);
    if (*slot == 0) {
        if (list->type_count == MAX_BONDED_TYPES)
            return section_fail(&reading->file, "", -1,
                                "the %s have more than %d sets of parameters, which is the limit",
                                md_bonded_names(kind).several, MAX_BONDED_TYPES);
        if (!make_room(&term->coeffs, list->type_count, &reading->type_room[kind], sizeof *coeffs, err))
            return false;
        term->coeffs[list->type_count] = *coeffs;
        *slot = ++list->type_count;
    }
    if (!make_room(&list->items, list->count, &reading->item_room[kind], sizeof item, err))
        return false;
    item.type = *slot - 1;
    list->items[list->count++] = item;
    return true;
}

void settle_styles(MdModel *model)
{
    for (MdBondedKind kind = 0; kind < MD_TOPOLOGY_KINDS; kind++) {
        MdBondedTerm *term = &model->molecules.terms[kind];
        for (int type = 0; type < model->system.bonded[kind].type_count; type++)
            term->style = type == 0 || term->style == term->coeffs[type].style ? term->coeffs[type].style : MD_HYBRID;
    }
}
