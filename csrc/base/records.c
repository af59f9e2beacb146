#include "base/records.h"

#include <stdlib.h>

enum { SHORT_RUN = 16 };

static int compare_records(const void *first, const void *second) {
    const ProwlRecord *a = (const ProwlRecord *)first, *b = (const ProwlRecord *)second;
    if (a->minor != b->minor) return a->minor < b->minor ? -1 : 1;
    if (a->value != b->value) return a->value < b->value ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

void prowl_sort_run(ProwlRecord *run, int32_t count) {
    if (count > SHORT_RUN) {
        qsort(run, (size_t)count, sizeof *run, compare_records);
        return;
    }
    for (int32_t i = 1; i < count; i++) {
        ProwlRecord held = run[i];
        int32_t hole = i;
        for (; hole > 0 && compare_records(&run[hole - 1], &held) > 0; hole--) run[hole] = run[hole - 1];
        run[hole] = held;
    }
}

bool prowl_sort_records(ProwlRecords *records, int32_t limit) {
    for (int32_t i = 0; i < records->count; i++)
        PROWL_ASSERT(records->items[i].major >= 0 && records->items[i].major < limit);
    int32_t *ends = (int32_t *)prowl_allocate_zeroed((size_t)limit + 1, sizeof *ends);
    ProwlRecord *sorted = ends ? (ProwlRecord *)prowl_allocate_zeroed((size_t)records->count, sizeof *sorted) : NULL;
    if (sorted) {
        for (int32_t i = 0; i < records->count; i++) ends[records->items[i].major + 1]++;
        for (int32_t major = 1; major < limit; major++) ends[major] += ends[major - 1];
        for (int32_t i = 0; i < records->count; i++) sorted[ends[records->items[i].major]++] = records->items[i];
        for (int32_t major = 0, start = 0; major < limit; start = ends[major++]) {
            prowl_sort_run(sorted + start, ends[major] - start);
        }
        prowl_free(records->items);
        records->items = sorted;
        records->capacity = records->count;
    }
    prowl_free(ends);
    return sorted != NULL;
}
