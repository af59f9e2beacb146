// The exact stage of the predicates, on expansions: sums of doubles that share no bits, smallest first, without zeros.
// The last term of an expansion has its sign, and nearly its value.
#include "geometry/predicates.h"

#include <float.h>

typedef struct {
    double high, low;
} Pair;

static inline Pair exact_sum(double a, double b) {
    double high = a + b;
    double from_b = high - a;
    return (Pair){high, (a - (high - from_b)) + (b - from_b)};
}

// Two halves of 26 bits, whose products are exact.
static inline Pair halves(double a) {
    double spread = a * (0x1p27 + 1);
    double high = spread - (spread - a);
    return (Pair){high, a - high};
}

static inline Pair exact_product(double a, double b) {
    Pair p = halves(a), q = halves(b);
    double high = a * b;
    return (Pair){high, p.low * q.low - (((high - p.high * q.high) - p.low * q.high) - p.high * q.low)};
}

// Adds a double to an expansion in place, and gives the new length.
static int accumulate(double *terms, int count, double value) {
    if (value == 0) return count;
    int kept = 0;
    for (int i = 0; i < count; i++) {
        Pair sum = exact_sum(value, terms[i]);
        if (sum.low != 0) terms[kept++] = sum.low;
        value = sum.high;
    }
    if (value != 0) terms[kept++] = value;
    return kept;
}

static int accumulate_product(double *terms, int count, double a, double b) {
    if (a == 0 || b == 0) return count;
    Pair product = exact_product(a, b);
    return accumulate(terms, accumulate(terms, count, product.low), product.high);
}

// Adds at most eight terms.
static int accumulate_pairs(double *terms, int count, Pair a, Pair b) {
    count = accumulate_product(terms, count, a.low, b.low);
    count = accumulate_product(terms, count, a.low, b.high);
    count = accumulate_product(terms, count, a.high, b.low);
    return accumulate_product(terms, count, a.high, b.high);
}

static double estimate(const double *terms, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += terms[i];
    return sum != 0 || count == 0 ? sum : terms[count - 1];
}

// Scaling by a power of two is exact, and keeps the products of tiny differences from vanishing.
static inline Pair difference(double a, double b, double scale) {
    Pair exact = exact_sum(a, -b);
    return (Pair){exact.high * scale, exact.low * scale};
}

static double scaled_back(double value, double scale) {
    double result = value * scale;
    return result != 0 || value == 0 ? result : copysign(DBL_MIN, value);
}

double prowl_orient_exactly(ProwlVector a, ProwlVector b, ProwlVector c) {
    if ((a.x == b.x || a.y == c.y) && (a.y == b.y || a.x == c.x)) return 0;
    const double scale = 0x1p400;
    Pair bx = difference(b.x, a.x, scale), cy = difference(c.y, a.y, scale);
    Pair by = difference(a.y, b.y, scale), cx = difference(c.x, a.x, scale);
    if (bx.low == 0 && cy.low == 0 && by.low == 0 && cx.low == 0) {
        Pair left = exact_product(bx.high, cy.high), right = exact_product(by.high, cx.high);
        if (left.high == -right.high) return scaled_back(left.low + right.low, 1 / (scale * scale));
    }
    double terms[16];
    int count = accumulate_pairs(terms, accumulate_pairs(terms, 0, bx, cy), by, cx);
    return scaled_back(estimate(terms, count), 1 / (scale * scale));
}

double prowl_in_circle_exactly(ProwlVector a, ProwlVector b, ProwlVector c, ProwlVector d) {
    // The corners of a rectangle, of which tiled levels are full.
    if ((a.x == c.x && c.y == b.y && b.x == d.x && d.y == a.y) ||
        (a.y == c.y && c.x == b.x && b.y == d.y && d.x == a.x))
        return 0;
    const double scale = 0x1p180;
    const ProwlVector corners[3] = {a, b, c};
    Pair x[3], y[3];
    for (int i = 0; i < 3; i++) {
        x[i] = difference(corners[i].x, d.x, scale);
        y[i] = difference(corners[i].y, d.y, scale);
    }
    double volume[3 * 16 * 16 * 2];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3, last = (i + 2) % 3;
        double lift[16], area[16];
        int lifts = accumulate_pairs(lift, accumulate_pairs(lift, 0, x[i], x[i]), y[i], y[i]);
        int areas = accumulate_pairs(area, 0, x[next], y[last]);
        areas = accumulate_pairs(area, areas, (Pair){-y[next].high, -y[next].low}, x[last]);
        for (int l = 0; l < lifts; l++) {
            for (int k = 0; k < areas; k++) count = accumulate_product(volume, count, lift[l], area[k]);
        }
    }
    double value = estimate(volume, count);
    // Terms may have vanished below this. Zero is always safe to act on, where a wrong sign could flip an edge for
    // ever.
    return fabs(value) < 0x1p-1000 ? 0 : scaled_back(value, 1 / (scale * scale * scale * scale));
}
