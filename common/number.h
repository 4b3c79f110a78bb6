#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Reads decimal digits and nothing else. Leaves `value` alone unless they are within the bounds. */
static inline bool number_parse(const char *text, unsigned least, unsigned most, unsigned *value)
{
    uint64_t number = 0;
    for (const char *digit = text; *digit; digit++)
        if (*digit < '0' || *digit > '9' || (number = number * 10 + (*digit - '0')) > most)
            return false;
    if (!*text || number < least)
        return false;
    *value = (unsigned)number;
    return true;
}

#endif
