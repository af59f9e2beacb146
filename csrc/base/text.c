#include "base/text.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { REPLACEMENT_CHARACTER = 0xFFFD, END_OF_FILE_MARK = 0x1A, MOST_SHOWN = 40 };

static uint8_t *put_character(uint8_t *to, uint32_t code) {
    static const uint8_t LEADS[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (uint8_t)(LEADS[following] | code >> (6 * following));
    while (following-- > 0) *to++ = (uint8_t)(0x80 | (code >> (6 * following) & 0x3F));
    return to;
}

static uint32_t unit_at(const uint8_t *bytes, size_t unit, bool is_big_endian) {
    uint32_t first = bytes[2 * unit], second = bytes[2 * unit + 1];
    return is_big_endian ? first << 8 | second : second << 8 | first;
}

static size_t convert_utf16(const uint8_t *bytes, size_t units, bool is_big_endian, uint8_t *text) {
    uint8_t *to = text;
    for (size_t unit = 0; unit < units; unit++) {
        uint32_t code = unit_at(bytes, unit, is_big_endian);
        if (code >> 10 == 0x36 && unit + 1 < units && unit_at(bytes, unit + 1, is_big_endian) >> 10 == 0x37) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit_at(bytes, ++unit, is_big_endian) & 0x3FF));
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
    // Windows' Notepad and PowerShell write UTF-16, always with a byte order mark.
    bool is_utf16 = size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    uint8_t *data = (uint8_t *)prowl_allocate((is_utf16 ? size / 2 * 3 : size) + 1, 1);
    if (!data) return prowl_out_of_memory(error);
    if (is_utf16) {
        size = convert_utf16((const uint8_t *)bytes, size / 2, *(const uint8_t *)bytes == 0xFE, data);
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
        return prowl_fail(error, PROWL_BAD_DATA, "line %d: a zero byte; this is binary data, or text to save as UTF-8",
                          line);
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

uint32_t prowl_text_take(const char **text, const char *end) {
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0xC2 || bytes[0] > 0xF4) return bytes[0];
    int following = 1 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (end - *text < following) return bytes[0];
    uint32_t code = bytes[0] & 0x3FU >> following;
    for (int i = 1; i <= following; i++) {
        if (!continues_character((char)bytes[i])) return bytes[0];
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    *text += following;
    return code;
}

size_t prowl_text_length(const char *text, size_t size) {
    size_t count = 0;
    for (const char *end = text + size; text < end; count++) prowl_text_take(&text, end);
    return count;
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
