#include "base/base64.h"

#include "base/error.h"
#include "base/memory.h"

static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

enum { BLANK = 64, PADDING, FOREIGN };

static void fill_values(uint8_t values[256]) {
    for (int i = 0; i < 256; i++) values[i] = FOREIGN;
    for (int i = 0; i < 64; i++) values[(uint8_t)ALPHABET[i]] = (uint8_t)i;
    values['-'] = values['+'];
    values['_'] = values['/'];
    values[' '] = values['\t'] = values['\r'] = values['\n'] = BLANK;
    values['='] = PADDING;
}

ProwlStatus prowl_base64_decode(const char *text, size_t size, ProwlBytes *bytes, ProwlError *error) {
    uint8_t values[256];
    fill_values(values);
    *bytes = (ProwlBytes){0};
    uint8_t *data = (uint8_t *)prowl_allocate(size / 4 * 3 + 3, 1), *to = data;
    if (!data) return prowl_out_of_memory(error);
    uint32_t bits = 0;
    int held = 0;
    size_t at = 0;
    for (; at < size; at++) {
        uint8_t value = values[(uint8_t)text[at]];
        if (value == BLANK) continue;
        if (value > BLANK) break;
        bits = bits << 6 | value;
        held += 6;
        if (held < 24) continue;
        for (; held > 0; held -= 8) *to++ = (uint8_t)(bits >> (held - 8));
    }
    for (; held >= 8; held -= 8) *to++ = (uint8_t)(bits >> (held - 8));
    while (at < size && (text[at] == '=' || values[(uint8_t)text[at]] == BLANK)) at++;
    if (at < size || held == 6) {
        prowl_free(data);
        if (at == size) return prowl_fail(error, PROWL_BAD_DATA, "the base64 text is cut short");
        return prowl_fail(error, PROWL_BAD_DATA, "character %lu is not base64", (unsigned long)at + 1);
    }
    *bytes = (ProwlBytes){data, (size_t)(to - data)};
    return PROWL_OK;
}

void prowl_write_base64(ProwlWriter *writer, const uint8_t *bytes, size_t size) {
    char text[1024];
    size_t length = 0;
    for (size_t at = 0; at < size; at += 3) {
        size_t count = size - at < 3 ? size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++) bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++) text[length++] = (char)(i <= count ? ALPHABET[bits >> (18 - 6 * i) & 63] : '=');
        if (length == sizeof text || size - at <= 3) {
            prowl_write_bytes(writer, text, length);
            length = 0;
        }
    }
}
