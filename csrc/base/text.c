#include "base/text.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, END_OF_FILE_MARK = 0x1A, MOST_SHOWN = 40 };

typedef enum { UTF8, UTF16_LITTLE, UTF16_BIG, UTF32 } Encoding;

// Without a mark, UTF-16 shows in the zero halves of its first characters, which are ASCII in every format.
static Encoding find_encoding(const uint8_t *bytes, size_t size) {
    if (size >= 4 && (memcmp(bytes, "\xFF\xFE\0\0", 4) == 0 || memcmp(bytes, "\0\0\xFE\xFF", 4) == 0)) return UTF32;
    if (size >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE) return UTF16_LITTLE;
    if (size >= 2 && bytes[0] == 0xFE && bytes[1] == 0xFF) return UTF16_BIG;
    if (size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return UTF16_LITTLE;
    if (size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) return UTF16_BIG;
    return UTF8;
}

static uint8_t *put_character(uint8_t *to, uint32_t code) {
    static const uint8_t LEADS[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (uint8_t)(LEADS[following] | code >> (6 * following));
    while (following-- > 0) *to++ = (uint8_t)(0x80 | (code >> (6 * following) & 0x3F));
    return to;
}

static uint32_t unit_at(const uint8_t *bytes, size_t unit, Encoding encoding) {
    uint32_t first = bytes[2 * unit], second = bytes[2 * unit + 1];
    return encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static size_t convert_utf16(const uint8_t *bytes, size_t units, Encoding encoding, uint8_t *text) {
    uint8_t *to = text;
    for (size_t unit = 0; unit < units; unit++) {
        uint32_t code = unit_at(bytes, unit, encoding);
        if (code >> 10 == 0x36 && unit + 1 < units && unit_at(bytes, unit + 1, encoding) >> 10 == 0x37) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(bytes, ++unit, encoding) & 0x3FF));
        } else if (code >> 11 == 0x1B) {
            code = REPLACEMENT_CHARACTER;
        }
        to = put_character(to, code);
    }
    return (size_t)(to - text);
}

// Works in place, and gives the new size.
static size_t tidy(uint8_t *text, size_t size) {
    while (size > 0 && (text[size - 1] == 0 || text[size - 1] == END_OF_FILE_MARK)) size--;
    size_t from = 0, to = 0;
    while (size - from >= 3 && memcmp(text + from, "\xEF\xBB\xBF", 3) == 0) from += 3;
    if (from == 0 && !memchr(text, '\r', size)) return size;
    while (from < size) {
        uint8_t byte = text[from++];
        if (byte == '\r') {
            // "\r\r\n" is one line end, written through a text-mode file on Windows.
            if (size - from >= 2 && text[from] == '\r' && text[from + 1] == '\n') from++;
            if (from < size && text[from] == '\n') from++;
            byte = '\n';
        }
        text[to++] = byte;
    }
    return to;
}

ProwlStatus prowl_text_normalize(const void *bytes, size_t size, ProwlBytes *text, ProwlError *error) {
    *text = (ProwlBytes){0};
    if (size > PROWL_MAX_FILE_BYTES) {
        return prowl_fail(error, PROWL_BAD_DATA, "larger than the limit of %d MB", PROWL_MAX_FILE_BYTES >> 20);
    }
    Encoding encoding = find_encoding(bytes, size);
    if (encoding == UTF32) return prowl_fail(error, PROWL_BAD_DATA, "the text is UTF-32; save it as UTF-8");
    uint8_t *data = prowl_allocate((encoding == UTF8 ? size : size / 2 * 3) + 1, 1);
    if (!data) return prowl_out_of_memory(error);
    if (encoding != UTF8) {
        size = convert_utf16(bytes, size / 2, encoding, data);
    } else if (size > 0) {
        memcpy(data, bytes, size);
    }
    size = tidy(data, size);
    data[size] = 0;
    size_t length = strlen((const char *)data);
    if (length < size) {
        int line = 0, column = 0;
        prowl_text_position((const char *)data, (const char *)data + length, &line, &column);
        prowl_free(data);
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: a zero byte; this is binary data or damaged text", line);
    }
    *text = (ProwlBytes){data, size};
    return PROWL_OK;
}

static bool continues_character(char byte) { return ((uint8_t)byte & 0xC0) == 0x80; }

void prowl_text_position(const char *text, const char *place, int *line, int *column) {
    *line = *column = 1;
    for (; text < place; text++) {
        if (*text == '\n') {
            ++*line;
            *column = 1;
        } else if (!continues_character(*text)) {
            ++*column;
        }
    }
}

int prowl_text_shown(const char *word, size_t size) {
    if (size <= MOST_SHOWN) return (int)size;
    int shown = MOST_SHOWN;
    while (shown > 0 && continues_character(word[shown])) shown--;
    return shown;
}

ProwlStatus prowl_blame(ProwlError *error, ProwlStatus status, const char *format, ...) {
    if (status != PROWL_BAD_DATA || !error) return status;
    char place[160];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return prowl_fail(error, status, "%s: %s", place, error->message);
}

int prowl_hex_digit(char digit) {
    if (prowl_is_digit(digit)) return digit - '0';
    int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

void prowl_text_unescape(char *text) {
    char *to = text;
    for (; *text; text++) {
        int high = *text == '%' ? prowl_hex_digit(text[1]) : -1;
        int low = high >= 0 ? prowl_hex_digit(text[2]) : -1;
        if (low >= 0 && high + low > 0) {
            *to++ = (char)(high * 16 + low);
            text += 2;
        } else {
            *to++ = *text;
        }
    }
    *to = '\0';
}
