// The compressed tile layers of Tiled, through libdeflate and zstd.
#include "base/error.h"
#include "base/memory.h"
#include "prowl/import.h"

#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

static ProwlStatus inflate_into(bool is_gzip, const ProwlBytes *packed, const ProwlBytes *unpacked) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) return PROWL_OUT_OF_MEMORY;
    enum libdeflate_result result = (is_gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress)(
        inflater, packed->data, packed->size, unpacked->data, unpacked->size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS ? PROWL_OK : PROWL_BAD_DATA;
}

static ProwlStatus unzstd_into(const ProwlBytes *packed, const ProwlBytes *unpacked) {
    size_t result = ZSTD_decompress(unpacked->data, unpacked->size, packed->data, packed->size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return PROWL_OUT_OF_MEMORY;
    return result == unpacked->size ? PROWL_OK : PROWL_BAD_DATA;
}

ProwlStatus prowl_decompress(ProwlCompression compression, const ProwlBytes *packed, size_t unpacked_size,
                             ProwlBytes *unpacked, ProwlError *error) {
    // No data unpacks to more, so a size that is merely declared allocates nothing.
    bool may_fit = unpacked_size / (compression == PROWL_ZSTD ? 1 << 15 : 1032) < packed->size;
    *unpacked = (ProwlBytes){may_fit ? (uint8_t *)prowl_allocate(unpacked_size, 1) : NULL, unpacked_size};
    ProwlStatus status = may_fit ? PROWL_OUT_OF_MEMORY : PROWL_BAD_DATA;
    if (unpacked->data) {
        status = compression == PROWL_ZSTD ? unzstd_into(packed, unpacked)
                                           : inflate_into(compression == PROWL_GZIP, packed, unpacked);
    }
    if (status == PROWL_OK) return status;
    prowl_bytes_free(unpacked);
    if (status == PROWL_OUT_OF_MEMORY) return prowl_out_of_memory(error);
    return prowl_fail(error, status, "the compressed data is damaged, or does not unpack to %lu bytes",
                      (unsigned long)unpacked_size);
}
