// Unpacking zlib and gzip data (RFC 1950, 1951 and 1952).
#ifndef PROWL_FORMATS_INFLATE_H
#define PROWL_FORMATS_INFLATE_H

#include "prowl/types.h"

// Tells the two apart by content, and checks their sums. More than `limit` bytes is PROWL_BAD_DATA, and memory is only
// taken as they arrive. Free the result with prowl_bytes_free.
ProwlStatus prowl_inflate(const uint8_t *packed, size_t size, int32_t limit, ProwlBytes *bytes, ProwlError *error);

#endif
