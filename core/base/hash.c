#include "core/base/hash.h"

#include <stdbool.h>
#include <string.h>

// Lower-cases the ASCII letters among eight bytes at once.
static uint64_t fold(uint64_t word)
{
    const uint64_t each = 0x0101010101010101U;
    uint64_t low = word & (0x7f * each);
    uint64_t upper = (low + (0x80 - 'A') * each) & ~(low + (0x7f - 'Z') * each) & ~word;
    return word | (upper & (0x80 * each)) >> 2;
}

static inline uint64_t hash_words(const char *bytes, size_t length, bool folded)
{
    uint64_t hash = length, word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_mix(hash, folded ? fold(word) : word);
    }
    for (word = 0; length; length--)
        word = word << 8 | (unsigned char)bytes[length - 1];
    return hash_mix(hash, folded ? fold(word) : word);
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
    return hash_words(bytes, length, false);
}

uint64_t hash_string(const char *string)
{
    return hash_words(string, strlen(string), false);
}

uint64_t hash_nocase(const char *bytes, size_t length)
{
    return hash_words(bytes, length, true);
}
