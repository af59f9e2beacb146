// Doubles to and from decimal text, exactly and whatever the process's locale.
#ifndef PROWL_BASE_NUMBER_H
#define PROWL_BASE_NUMBER_H

#include "base/stream.h"

enum { PROWL_NUMBER_SIZE = 32 };

// Reads a sign, digits with an optional `point` ('.' or ','), and an exponent, from text that ends in a zero byte.
// Gives the end of the number, or NULL where none starts. The value is the nearest double, which may be infinite.
const char *prowl_parse_number(const char *text, char point, double *value);

// The fewest digits that read back as `value`, which must be finite, as JSON spells them. Gives the length.
int prowl_print_number(double value, char text[PROWL_NUMBER_SIZE]);

void prowl_write_number(ProwlWriter *writer, double value);
void prowl_write_text(ProwlWriter *writer, const char *text);

// The double that is nearest to `value` rounded to so many decimals, from 0 to 15.
double prowl_round_decimals(double value, int decimals);
// The shortest decimal that is the same float: 0.6 for 0.6f, which is 0.60000002384.
double prowl_float_as_written(double single);

#endif
