/* The Coeffs sections of a data file. */
#include "io/structure/coeffs_marks.h"
#include "io/structure/data_file.h"
#include "io/text/numbers.h"
#include "io/text/words.h"
#include "md/model/memory.h"
#include "md/model/terms.h"

static bool is_about_pairs(const DataFile *file)
{
    return file->section->rows == DATA_ATOM_TYPES || file->section->rows == DATA_TYPE_PAIRS;
}

static int current_kind(const DataFile *file)
{
    return is_about_pairs(file) ? PAIR_COEFFS_TABLE : (int)data_bonded_kind(file);
}

static CoeffsTable *current_table(const DataFile *file)
{
    return &file->structure->types.coeffs[current_kind(file)];
}

bool data_begin_coeffs(DataFile *file)
{
    CoeffsTable *table = current_table(file);
    if (table->rows)
        return text_fail(file->reader, "the file has both Pair Coeffs and PairIJ Coeffs; remove one");
    const char *hint = text_next_word(&file->row.comment);
    file->rows_name_style = false;
    snprintf(table->style_hint, sizeof table->style_hint, "%s", hint ? hint : "");
    /* The limit on types bounds this, and pages that no row fills are never touched. */
    table->rows = md_allocate(file->counts[file->section->rows], sizeof(CoeffsRow), "coefficients", file->reader->err);
    return table->rows != NULL;
}

/* Under `hybrid` a style follows the types. If every row has the same, it is as if the heading named that. */
static bool read_row_style(DataFile *file, const char *word)
{
    CoeffsTable *table = current_table(file);
    const bool is_style = word && mark_is_style(current_kind(file), word);
    if (table->count == 0 && is_style) {
        file->rows_name_style = true;
        snprintf(table->style_hint, sizeof table->style_hint, "%s", word);
    }
    if (is_style != file->rows_name_style)
        return text_fail(file->reader,
                         "this row names %.40s and the first names %s; name one in each row of %s, or in none",
                         is_style ? word : "no style", file->rows_name_style ? table->rows[0].style : "no style",
                         file->section->heading);
    if (!is_style || text_same_letters(word, table->style_hint))
        return true;
    if (is_about_pairs(file))
        return text_fail(file->reader,
                         "this row names %.40s and the first names %s, but %s of several styles are not supported; "
                         "remove the section, and give `pair` a term with `coeffs` for each style",
                         word, table->style_hint, file->section->heading);
    snprintf(table->style_hint, sizeof table->style_hint, "hybrid");
    return true;
}

bool data_read_coeffs(DataFile *file)
{
    const TextRow *row = &file->row;
    const int type_columns = file->section->rows == DATA_TYPE_PAIRS ? 2 : 1;
    if (!read_row_style(file, row->count > type_columns ? row->words[type_columns] : NULL))
        return false;
    const int first = type_columns + file->rows_name_style;
    CoeffsRow coeffs = {.count = row->count - first, .line = file->reader->line};
    if (coeffs.count < 0 || coeffs.count > MAX_COEFF_COLUMNS)
        return text_fail(file->reader, "a row of %s is %d type(s) and at most %d numbers", file->section->heading,
                         type_columns, MAX_COEFF_COLUMNS);
    if (file->rows_name_style)
        snprintf(coeffs.style, sizeof coeffs.style, "%s", row->words[type_columns]);
    bool (*read_type)(DataFile *, const char *, int *) = is_about_pairs(file) ? data_read_type : data_read_bonded_type;
    if (!read_type(file, row->words[0], &coeffs.a) || !read_type(file, row->words[type_columns - 1], &coeffs.b) ||
        !(type_columns == 1 ? data_list_once(file, coeffs.a, "type")
                            : data_list_once(file, md_pair_index(coeffs.a, coeffs.b), "pair")))
        return false;
    for (int k = 0; k < coeffs.count; k++)
        if (!text_real(file->reader, row->words[first + k], "a coefficient", &coeffs.values[k]))
            return false;
    CoeffsTable *table = current_table(file);
    table->rows[table->count++] = coeffs;
    return true;
}
