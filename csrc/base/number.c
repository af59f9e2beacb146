// Short numbers take one exact multiplication or division. The rest go through the C library, spelled without a
// decimal point, which is all that a locale changes.
#include "base/number.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// No digit past the 768th can change a double, other than by being there.
enum { MOST_DIGITS = 780, LAST_EXACT_POWER = 22, HUGE_EXPONENT = 2000000000 };

#define EXACT_INTEGERS 9007199254740992.0

static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// The digits from `first` to `end`, as one whole number, times a power of ten.
static double convert_long(const char *first, const char *end, int64_t exponent) {
    char digits[MOST_DIGITS + 16];
    int count = 0;
    bool dropped = false;
    for (; first < end; first++) {
        if (!prowl_is_digit(*first) || (count == 0 && *first == '0')) continue;
        if (count < MOST_DIGITS) {
            digits[count++] = *first;
        } else {
            dropped |= *first != '0';
            exponent++;
        }
    }
    if (dropped) {
        digits[count++] = '1';
        exponent--;
    }
    if (count == 0 || exponent < -9999) return 0;
    if (exponent > 9999) return INFINITY;
    (void)snprintf(digits + count, sizeof digits - (size_t)count, "e%d", (int)exponent);
    return strtod(digits, NULL);
}

static const char *add_exponent(const char *text, int64_t *exponent) {
    if (*text != 'e' && *text != 'E') return text;
    const char *digit = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!prowl_is_digit(*digit)) return text;
    int64_t size = 0;
    for (; prowl_is_digit(*digit); digit++) {
        if (size < HUGE_EXPONENT) size = size * 10 + (*digit - '0');
    }
    *exponent += text[1] == '-' ? -size : size;
    return digit;
}

const char *prowl_parse_number(const char *text, char point, double *value) {
    bool negative = *text == '-';
    if (negative || *text == '+') text++;
    const char *first = text;
    uint64_t whole = 0; // wraps past 19 digits, and is then not used
    int64_t digits = 0, exponent = 0;
    for (; prowl_is_digit(*text); text++, digits++) whole = whole * 10 + (uint64_t)(*text - '0');
    if (*text == point) {
        for (text++; prowl_is_digit(*text); text++, digits++, exponent--) whole = whole * 10 + (uint64_t)(*text - '0');
    }
    if (digits == 0) return NULL;
    const char *end = add_exponent(text, &exponent);

    double size = (double)whole;
    if (digits > 19 || size >= EXACT_INTEGERS || exponent < -LAST_EXACT_POWER || exponent > LAST_EXACT_POWER) {
        size = convert_long(first, text, exponent);
    } else {
        size = exponent < 0 ? size / POWERS[-exponent] : size * POWERS[exponent];
    }
    *value = negative ? -size : size;
    return end;
}

// A whole number times a power of ten.
typedef struct {
    uint64_t digits;
    int exponent;
} Decimal;

// Gives the length.
static int spell_digits(uint64_t number, char *text) {
    int count = 1;
    for (uint64_t rest = number / 10; rest > 0; rest /= 10) count++;
    for (int i = count - 1; i >= 0; i--, number /= 10) text[i] = (char)('0' + number % 10);
    return count;
}

static double value_of(Decimal decimal) {
    char digits[PROWL_NUMBER_SIZE];
    return convert_long(digits, digits + spell_digits(decimal.digits, digits), decimal.exponent);
}

static Decimal round_to_digits(double size, int count) {
    char text[64];
    (void)snprintf(text, sizeof text, "%.*e", count - 1, size);
    const char *exponent = strrchr(text, 'e');
    Decimal decimal = {0, (int)strtol(exponent + 1, NULL, 10) - (count - 1)};
    for (const char *digit = text; digit < exponent; digit++) {
        if (prowl_is_digit(*digit)) decimal.digits = decimal.digits * 10 + (uint64_t)(*digit - '0');
    }
    return decimal;
}

static Decimal shortest_decimal(double size) {
    int decimals = 0;
    for (; decimals <= LAST_EXACT_POWER && size * POWERS[decimals] < 1e15; decimals++) {
        double whole = floor(size * POWERS[decimals] + 0.5);
        if (whole / POWERS[decimals] == size) return (Decimal){(uint64_t)whole, -decimals};
    }
    bool tried_fifteen = decimals > 0 && decimals <= LAST_EXACT_POWER;
    for (int count = tried_fifteen ? 16 : 1; count < 17; count++) {
        Decimal decimal = round_to_digits(size, count);
        if (value_of(decimal) == size) return decimal;
    }
    return round_to_digits(size, 17);
}

int prowl_print_number(double value, char text[PROWL_NUMBER_SIZE]) {
    Decimal decimal = shortest_decimal(fabs(value));
    char digits[PROWL_NUMBER_SIZE] = {0}, *to = text;
    int count = spell_digits(decimal.digits, digits);
    int point = count + decimal.exponent; // how many digits come before it
    if (value < 0) *to++ = '-';
    if (point < -5 || point > 17) {
        return (int)(to - text) + snprintf(to, PROWL_NUMBER_SIZE - 1, "%.17se%d", digits, decimal.exponent % 1000);
    }
    for (int i = point > 0 ? 0 : point - 1; i < count || i < point; i++) {
        if (i == point) *to++ = '.';
        *to++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    *to = '\0';
    return (int)(to - text);
}

void prowl_write_number(ProwlWriter *writer, double value) {
    char text[PROWL_NUMBER_SIZE];
    prowl_write_bytes(writer, text, (size_t)prowl_print_number(value, text));
}

void prowl_write_text(ProwlWriter *writer, const char *text) { prowl_write_bytes(writer, text, strlen(text)); }

double prowl_round_decimals(double value, int decimals) {
    double scaled = value * POWERS[decimals];
    return fabs(scaled) < EXACT_INTEGERS ? round(scaled) / POWERS[decimals] : value;
}

double prowl_float_as_written(double single) {
    for (int decimals = 0; decimals <= 15; decimals++) {
        double rounded = prowl_round_decimals(single, decimals);
        if ((float)rounded == (float)single) return rounded;
    }
    return single;
}
