#include "md/model/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Touching fresh memory a small page at a time would take most of a large run's set-up. The system may decline. */
static void ask_for_huge_pages(char *block, size_t bytes)
{
    const size_t huge_page = (size_t)2 << 20, skipped = -(uintptr_t)block % huge_page;
    if (bytes >= 2 * huge_page)
        madvise(block + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

void *md_allocate(int64_t count, size_t item_size, const char *what, MdError *err)
{
    void *block = count < 0 ? NULL : calloc(count > 0 ? (size_t)count : 1, item_size);
    if (block)
        ask_for_huge_pages(block, (size_t)count * item_size);
    else
        md_fail(err, MD_FAILURE, "out of host memory: %.3g GB more are needed for %s; free some or use fewer particles",
                (double)count * (double)item_size / 1e9, what);
    return block;
}

bool md_enlarge(void *pointer, int64_t had, int64_t count, size_t item_size, const char *what, MdError *err)
{
    void *old, *larger = md_allocate(count, item_size, what, err);
    if (!larger)
        return false;
    memcpy(&old, pointer, sizeof old);
    if (old)
        memcpy(larger, old, (size_t)had * item_size);
    free(old);
    memcpy(pointer, &larger, sizeof larger);
    return true;
}

/* The number after `label` at the start of a line, or infinity. */
static double number_in_file(const char *path, const char *label)
{
    double number = INFINITY;
    FILE *file = fopen(path, "r");
    if (!file)
        return number;
    char line[256];
    while (isinf(number) && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *start = line + strlen(label), *end = NULL;
        const double value = strtod(start, &end);
        if (end != start)
            number = value;
    }
    fclose(file);
    return number;
}

double md_host_memory_available(void)
{
    double bytes = 1024 * number_in_file("/proc/meminfo", "MemAvailable:");
    bytes = fmin(bytes, number_in_file("/sys/fs/cgroup/memory.max", ""));
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        bytes = fmin(bytes, (double)limit.rlim_cur);
    return bytes;
}
