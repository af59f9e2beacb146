// memory_copy BYTES: the time that memcpy takes to copy that many, with both ends in the cache if they fit.
#include "common.h"
#include <cstring>

int main(int argc, char **argv) {
    if (argc != 2) fail("usage: memory_copy BYTES");
    const size_t bytes = std::strtoul(argv[1], nullptr, 10);
    const int copies = 100;
    std::vector<char> from(bytes, 1), to(bytes);
    void *(*volatile copy)(void *, const void *, size_t) = std::memcpy; // so that no copy is optimised away
    double seconds = best_seconds(5, [&] {
        for (int i = 0; i < copies; i++) copy(to.data(), from.data(), bytes);
    });
    std::printf("copy_us=%.3f\n", 1e6 * seconds / copies);
}
