// The numbers of a vertex buffer, which glTF and three.js both take from WebGL.
#ifndef PROWL_IMPORT_MESH_COMPONENT_H
#define PROWL_IMPORT_MESH_COMPONENT_H

#include <math.h>
#include <stdint.h>
#include <string.h>

// As glTF numbers them.
typedef enum {
    PROWL_INT8 = 5120,
    PROWL_UINT8,
    PROWL_INT16,
    PROWL_UINT16,
    PROWL_INT32,
    PROWL_UINT32,
    PROWL_FLOAT32,
} ProwlComponent;

static inline int prowl_component_size(ProwlComponent type) {
    return type <= PROWL_UINT8 ? 1 : type <= PROWL_UINT16 ? 2 : 4;
}

static inline int prowl_component_is_signed(ProwlComponent type) { return (type - PROWL_INT8) % 2 == 0; }

// How many values an integer type has.
static inline double prowl_component_span(ProwlComponent type) {
    return (double)((uint64_t)1 << (8 * prowl_component_size(type)));
}

// Little-endian, at any alignment.
static inline double prowl_component_at(ProwlComponent type, const uint8_t *bytes) {
    uint32_t bits = 0;
    for (int i = prowl_component_size(type) - 1; i >= 0; i--) bits = bits << 8 | bytes[i];
    if (type == PROWL_FLOAT32) {
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    double span = prowl_component_span(type);
    return prowl_component_is_signed(type) && bits >= span / 2 ? bits - span : bits;
}

// A normalised integer stands for its share of the type's largest value.
static inline double prowl_component_normalized(ProwlComponent type, double value) {
    if (type == PROWL_FLOAT32) return value;
    return fmax(value / (prowl_component_span(type) / (prowl_component_is_signed(type) ? 2 : 1) - 1), -1);
}

#endif
