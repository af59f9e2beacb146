#include "base/json.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/system_threads.h"
#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bool prowl_json_is_too_large(const char *text, size_t size) {
    size_t values = 1;
    for (size_t i = 0; size > PROWL_MAX_JSON_VALUES && i < size; i++) {
        values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return values > PROWL_MAX_JSON_VALUES;
}

// cJSON writes to a static variable at every parse, so parses take turns. The lock holds no state between them.
static cJSON *parse_in_turn(const char *text, const char **end) {
#if defined(PROWL_NO_THREADS) || defined(_WIN32)
    static Monitor turn;
#else
    static Monitor turn = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
#endif
    monitor_enter(&turn);
    cJSON *root = cJSON_ParseWithOpts(text, end, true);
    monitor_leave(&turn);
    return root;
}

ProwlStatus prowl_json_parse_text(const char *text, cJSON **root, ProwlError *error) {
    *root = NULL;
    if (prowl_json_is_too_large(text, strlen(text))) {
        return prowl_fail(error, PROWL_BAD_DATA, "the JSON is past the limit of 16,777,216 values");
    }
    const char *end = text;
    errno = 0;
    *root = parse_in_turn(text, &end);
    if (*root) return PROWL_OK;
    if (errno == ENOMEM) return prowl_out_of_memory(error);
    int line = 0, column = 0;
    prowl_text_position(text, end, &line, &column);
    if (!*end)
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: the JSON ends too soon; is the file cut short?", line);
    return prowl_fail(error, PROWL_BAD_DATA,
                      "line %d, column %d: not valid JSON at '%.*s' (it allows no comments, decimal commas or comma "
                      "after the last value)",
                      line, column, prowl_text_shown(end, strcspn(end, "\n")), end);
}

ProwlStatus prowl_json_parse(const void *bytes, size_t size, cJSON **root, ProwlError *error) {
    ProwlBytes text;
    *root = NULL;
    ProwlStatus status = prowl_text_normalize(bytes, size, &text, error);
    if (status == PROWL_OK) status = prowl_json_parse_text((const char *)text.data, root, error);
    prowl_bytes_free(&text);
    return status;
}

const cJSON *prowl_json_get(const cJSON *object, const char *key) {
    const cJSON *item = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

const char *prowl_json_text(const cJSON *object, const char *key) {
    const cJSON *item = prowl_json_get(object, key);
    return item && cJSON_IsString(item) ? item->valuestring : NULL;
}

bool prowl_json_is(const cJSON *object, const char *key, const char *text) {
    const char *found = prowl_json_text(object, key);
    return found && strcmp(found, text) == 0;
}

bool prowl_json_integer(const cJSON *item, int64_t least, int64_t most, int64_t *value) {
    if (!item || !cJSON_IsNumber(item)) return false;
    double number = item->valuedouble;
    if (fabs(number) > 9e18 || number != floor(number) || (int64_t)number < least || (int64_t)number > most) {
        return false;
    }
    *value = (int64_t)number;
    return true;
}

bool prowl_json_numbers(const cJSON *array, int count, double *values) {
    const cJSON *item = prowl_json_first(array);
    for (int i = 0; i < count; i++, item = item->next) {
        if (!item || !cJSON_IsNumber(item)) return false;
        values[i] = item->valuedouble;
    }
    return !item;
}

void prowl_write_json_text(ProwlWriter *writer, const char *text) {
    prowl_write_text(writer, "\"");
    for (; *text; text++) {
        char spelled[8] = {*text};
        if (*text == '"' || *text == '\\') (void)snprintf(spelled, sizeof spelled, "\\%c", *text);
        if ((uint8_t)*text < ' ') (void)snprintf(spelled, sizeof spelled, "\\u%04x", (unsigned)(uint8_t)*text);
        prowl_write_text(writer, spelled);
    }
    prowl_write_text(writer, "\"");
}
