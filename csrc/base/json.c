// The text is checked here first, since cJSON gives no cause and forgives too much. cJSON then gets a copy without
// white space whose numbers have no decimal point (1.25 is 125e-2), so no locale can matter and only memory can fail.
#include "base/json.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/system_threads.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Upstream cJSON reads no more than 63 characters of a number.
enum { LONGEST_PLAIN_NUMBER = 40 };

typedef struct {
    const char *at;
    const char *fault; // NULL while all is well
    ProwlWriter copy;
    int32_t values;
    int depth;
    char closers[PROWL_MAX_JSON_DEPTH];
} Scanner;

static bool refuse(Scanner *scanner, const char *fault) {
    const char *at = scanner->at;
    if (!*at) fault = "the JSON ends too soon; is the file cut short?";
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) fault = "JSON has no comments";
    scanner->fault = fault;
    return false;
}

static char peek(Scanner *scanner) {
    while (*scanner->at == ' ' || *scanner->at == '\n' || *scanner->at == '\t') scanner->at++;
    return *scanner->at;
}

static bool pass(Scanner *scanner, size_t size) {
    prowl_write_bytes(&scanner->copy, scanner->at, size);
    scanner->at += size;
    return true;
}

// The value of a \uXXXX, or -1.
static int32_t escaped_unit(const char *text) {
    if (text[0] != '\\' || text[1] != 'u') return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        if (prowl_hex_digit(text[i]) < 0) return -1;
        unit = unit * 16 + prowl_hex_digit(text[i]);
    }
    return unit;
}

static bool scan_escape(Scanner *scanner) {
    if (scanner->at[1] && strchr("\"\\/bfnrt", scanner->at[1])) return pass(scanner, 2);
    int32_t unit = escaped_unit(scanner->at);
    if (unit < 0) return refuse(scanner, "an unknown escape in a string; write a backslash as \\\\");
    if (unit / 0x400 == 0x36 && escaped_unit(scanner->at + 6) / 0x400 == 0x37) return pass(scanner, 12);
    if (unit != 0 && unit / 0x800 != 0x1B) return pass(scanner, 6);
    prowl_write_text(&scanner->copy, "\\ufffd"); // a C string can hold neither zero nor half a pair
    scanner->at += 6;
    return true;
}

static bool scan_string(Scanner *scanner) {
    pass(scanner, 1);
    for (;;) {
        pass(scanner, strcspn(scanner->at, "\"\\\n"));
        if (*scanner->at == '"') return pass(scanner, 1);
        if (*scanner->at != '\\') return refuse(scanner, "a string is not closed on its line");
        if (!scan_escape(scanner)) return false;
    }
}

// `number` is short and well formed, and what follows it is no part of a number.
static void copy_without_point(ProwlWriter *copy, const char *number, const char *end) {
    const char *point = memchr(number, '.', (size_t)(end - number));
    prowl_write_bytes(copy, number, (size_t)((point ? point : end) - number));
    if (!point) return;
    const char *last = point + 1;
    while (last < end && prowl_is_digit(*last)) last++;
    double exponent = 0;
    if (last < end) prowl_parse_number(last + 1, '.', &exponent);
    prowl_write_bytes(copy, point + 1, (size_t)(last - point - 1));
    prowl_write_bytes(copy, "e", 1);
    prowl_write_number(copy, fmin(fmax(exponent, -9999), 9999) - (double)(last - point - 1));
}

static const char *skip_digits(const char *text) {
    while (prowl_is_digit(*text)) text++;
    return text;
}

static bool scan_number(Scanner *scanner) {
    const char *number = scanner->at, *digits = number + (*number == '-'), *end = skip_digits(digits);
    if (end == digits) return refuse(scanner, "a number must be finite, and start with a digit");
    if (*digits == '0' && end - digits > 1) {
        return refuse(scanner, "a number has a leading zero; was it written with a decimal comma?");
    }
    if (*end == '.') end = skip_digits(end + 1);
    if (*end == 'e' || *end == 'E' || end - number > LONGEST_PLAIN_NUMBER) {
        double value = 0;
        end = prowl_parse_number(number, '.', &value);
        if (!isfinite(value)) return refuse(scanner, "a number is too large");
        if (end - number > LONGEST_PLAIN_NUMBER) {
            char text[PROWL_NUMBER_SIZE];
            copy_without_point(&scanner->copy, text, text + prowl_print_number(value, text));
            scanner->at = end;
            return true;
        }
    }
    copy_without_point(&scanner->copy, number, end);
    scanner->at = end;
    return true;
}

static bool starts(const char *text, const char *word) { return strncmp(text, word, strlen(word)) == 0; }

static bool scan_scalar(Scanner *scanner) {
    const char *at = scanner->at;
    if (*at == '-' || prowl_is_digit(*at)) return scan_number(scanner);
    if (*at == '"') return scan_string(scanner);
    if (starts(at, "true") || starts(at, "null")) return pass(scanner, 4);
    if (starts(at, "false")) return pass(scanner, 5);
    if (starts(at, "NaN") || starts(at, "Infinity")) return refuse(scanner, "a number must be finite");
    if (*at == ']' || *at == '}') return refuse(scanner, "expected a value; JSON allows no comma after the last one");
    return refuse(scanner, *at == '\'' ? "JSON strings take double quotes" : "expected a JSON value");
}

static bool scan_key(Scanner *scanner) {
    char first = peek(scanner);
    if (first == '}') return refuse(scanner, "expected a key; JSON allows no comma after the last value");
    if (prowl_is_digit(first)) return refuse(scanner, "expected a key; was a number written with a decimal comma?");
    if (first != '"') return refuse(scanner, "expected a key in double quotes");
    if (!scan_string(scanner)) return false;
    return peek(scanner) == ':' ? pass(scanner, 1) : refuse(scanner, "expected ':' after a key");
}

static char closer(const Scanner *scanner) { return (char)(scanner->depth ? scanner->closers[scanner->depth - 1] : 0); }

// Each turn takes one scalar or opening bracket, and then the brackets that close and the comma.
static bool scan(Scanner *scanner) {
    for (;;) {
        if (closer(scanner) == '}' && !scan_key(scanner)) return false;
        char first = peek(scanner);
        if (++scanner->values > PROWL_MAX_JSON_VALUES) return refuse(scanner, "past the limit of 16,777,216 values");
        if (first == '[' || first == '{') {
            if (scanner->depth == PROWL_MAX_JSON_DEPTH) return refuse(scanner, "nested past the limit of 512 deep");
            scanner->closers[scanner->depth++] = first == '[' ? ']' : '}';
            pass(scanner, 1);
            if (peek(scanner) != closer(scanner)) continue;
        } else if (!scan_scalar(scanner)) {
            return false;
        }
        while (scanner->depth > 0 && peek(scanner) == closer(scanner)) {
            pass(scanner, 1);
            scanner->depth--;
        }
        if (scanner->depth == 0) return !peek(scanner) || refuse(scanner, "more text follows the end of the JSON");
        if (peek(scanner) != ',') {
            return refuse(scanner, closer(scanner) == ']' ? "expected ',' or ']'" : "expected ',' or '}'");
        }
        pass(scanner, 1);
    }
}

// cJSON writes to a static variable at every parse, so parses take turns. The lock holds no state between them.
static cJSON *parse_in_turn(const char *text, size_t size) {
#if defined(PROWL_NO_THREADS) || defined(_WIN32)
    static Monitor turn;
#else
    static Monitor turn = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
#endif
    monitor_enter(&turn);
    cJSON *root = cJSON_ParseWithLength(text, size);
    monitor_leave(&turn);
    return root;
}

ProwlStatus prowl_json_parse_text(const char *text, cJSON **root, ProwlError *error) {
    Scanner scanner = {.at = text};
    bool valid = scan(&scanner);
    prowl_write_bytes(&scanner.copy, "", 1);
    *root = valid && !scanner.copy.failed ? parse_in_turn((const char *)scanner.copy.data, scanner.copy.size) : NULL;
    prowl_free(scanner.copy.data);
    if (valid) return *root ? PROWL_OK : prowl_out_of_memory(error);
    int line = 0, column = 0;
    prowl_text_position(text, scanner.at, &line, &column);
    return prowl_fail(error, PROWL_BAD_DATA, "line %d, column %d: %s", line, column, scanner.fault);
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
