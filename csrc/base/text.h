// Text files as people save them, brought to one form.
#ifndef PROWL_BASE_TEXT_H
#define PROWL_BASE_TEXT_H

#include "base/error.h"

enum { PROWL_MAX_FILE_BYTES = 1 << 29 };

// Copies `bytes` without a byte order mark, with marked UTF-16 turned into UTF-8 and every line ending in "\n" alone.
// A zero byte follows the text, outside its size. Binary data is PROWL_BAD_DATA. Free it with prowl_bytes_free.
ProwlStatus prowl_text_normalize(const void *bytes, size_t size, ProwlBytes *text, ProwlError *error);

// The line and the column, in characters and from 1, of a place in normalised text.
void prowl_text_position(const char *text, const char *place, int *line, int *column);

// Takes one UTF-8 character off the text. A byte that starts none stands for itself, as in Latin-1.
uint32_t prowl_text_take(const char **text, const char *end);
// In such characters.
size_t prowl_text_length(const char *text, size_t size);

// How many bytes of a word to show in a message: not too many, and no part of a character.
int prowl_text_shown(const char *word, size_t size);

// Puts a place, such as a line or a key, before the message of a fault in the data. Gives `status`.
ProwlStatus prowl_blame(ProwlError *error, ProwlStatus status, const char *format, ...) PROWL_PRINTF(3);

// The value of a hexadecimal digit, or -1.
int prowl_hex_digit(char digit);

// Turns each %XX into its byte, in place. %00 and a stray % stay as they are.
void prowl_text_unescape(char *text);

static inline bool prowl_is_digit(char character) { return character >= '0' && character <= '9'; }

#endif
