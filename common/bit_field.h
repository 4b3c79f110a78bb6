/* Fields of a 32-bit instruction, named by their highest and lowest bits as Arm's manual does. */
#ifndef COMMON_BIT_FIELD_H
#define COMMON_BIT_FIELD_H

#include <stdint.h>

static inline uint32_t bit_field(uint32_t word, unsigned high, unsigned low)
{
    return word << (31 - high) >> (31 - high + low);
}

static inline int64_t signed_bit_field(uint32_t word, unsigned high, unsigned low)
{
    return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

/* The number in an aarch64 adr or adrp, whose bits lie in two places. */
static inline int64_t split_bit_field(uint32_t word)
{
    return signed_bit_field(word, 23, 5) * 4 + bit_field(word, 30, 29);
}

#endif
