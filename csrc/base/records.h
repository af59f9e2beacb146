// Sorting by several keys, in linear time where few items share the first.
#ifndef PROWL_BASE_RECORDS_H
#define PROWL_BASE_RECORDS_H

#include "base/array.h"

// Something to sort, first by `major`, which is a small count, then by the other fields in turn.
typedef struct {
    int32_t major, minor;
    double value;
    int32_t item;
} ProwlRecord;

typedef PROWL_ARRAY(ProwlRecord) ProwlRecords;

// Every `major` is below `limit`, and items differ. False when memory runs out.
bool prowl_sort_records(ProwlRecords *records, int32_t limit);
// Sorts records whose `major` is the same.
void prowl_sort_run(ProwlRecord *run, int32_t count);

#endif
