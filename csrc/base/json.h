// JSON through cJSON, with a limit on size and a lock for threads. cJSON must be built with ENABLE_LOCALES.
// Walk arrays with cJSON_ArrayForEach, and read valuedouble, never valueint.
#ifndef PROWL_BASE_JSON_H
#define PROWL_BASE_JSON_H

#include "base/array.h"
#include "base/stream.h"

#include <cjson/cJSON.h>

// cJSON takes about 80 bytes a value.
enum { PROWL_MAX_JSON_VALUES = 1 << 24 };

// Counts commas and opening brackets, within strings too.
bool prowl_json_is_too_large(const char *text, size_t size);

// Takes a file's bytes in any encoding that prowl_text_normalize does. A number too large for a double is infinite.
// A message starts with the line and the column. Free the result with cJSON_Delete.
ProwlStatus prowl_json_parse(const void *bytes, size_t size, cJSON **root, ProwlError *error);
// The same for text that is normalised already.
ProwlStatus prowl_json_parse_text(const char *text, cJSON **root, ProwlError *error);

// A part of a parsed file.
typedef struct {
    const cJSON *json;
} ProwlJsonEntry;

// cJSON would walk a list for every index.
typedef PROWL_ARRAY(ProwlJsonEntry) ProwlJsonList;

// NULL if `object` is NULL or no object, or if the key is missing or null.
const cJSON *prowl_json_get(const cJSON *object, const char *key);
// NULL unless the key holds a string.
const char *prowl_json_text(const cJSON *object, const char *key);
// Whether the key holds that very string.
bool prowl_json_is(const cJSON *object, const char *key, const char *text);
// The first item of an array; NULL for an empty one and for anything else.
static inline const cJSON *prowl_json_first(const cJSON *array) {
    return array && cJSON_IsArray(array) ? array->child : NULL;
}
// Whether `item` is a whole number from `least` to `most`.
bool prowl_json_integer(const cJSON *item, int64_t least, int64_t most, int64_t *value);
// Whether `array` is exactly `count` numbers.
bool prowl_json_numbers(const cJSON *array, int count, double *values);

// Writes a string in quotes.
void prowl_write_json_text(ProwlWriter *writer, const char *text);

#endif
