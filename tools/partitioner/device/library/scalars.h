/* Loads and stores of 1, 2, 4 or 8 bytes, whatever their type. The size is constant once these are inlined. */
#ifndef AIRA_SCALARS_H
#define AIRA_SCALARS_H

#include "skeleton.h"

static inline uint64_t read_scalar(const char* from, int32_t bytes) {
    return bytes == 1   ? *(const uint8_t*)from
           : bytes == 2 ? *(const uint16_t __attribute__((may_alias))*)from
           : bytes == 4 ? *(const aira_word*)from
                        : *(const uint64_t __attribute__((may_alias))*)from;
}

static inline void write_scalar(char* to, uint64_t value, int32_t bytes) {
    if (bytes == 1)
        *(uint8_t*)to = (uint8_t)value;
    else if (bytes == 2)
        *(uint16_t __attribute__((may_alias))*)to = (uint16_t)value;
    else if (bytes == 4)
        *(aira_word*)to = (uint32_t)value;
    else
        *(uint64_t __attribute__((may_alias))*)to = value;
}

#endif
