/* Kernels for the emulated device, written as the compiler would write them. */
#include "kernels.h"

#define ON_DEVICE(type, address) ((type*)(p->header.mirror + ((address) & p->header.mirror_mask)))

void mix(const struct parameters* p, uint64_t block) {
    for (uint64_t i = block; i < p->header.items; i += p->header.blocks) {
        ON_DEVICE(uint8_t, p->to)[i] = ON_DEVICE(uint8_t, p->to)[i] * 3 + ON_DEVICE(uint8_t, p->from)[i] + 1;
    }
    if (p->header.results != 0 && p->value != 0)
        *(uint64_t*)p->header.results = 1;
}

void fill(const struct parameters* p, uint64_t block) {
    for (uint64_t i = block; i < p->header.items; i += p->header.blocks) {
        ON_DEVICE(uint8_t, p->to)[i] = (uint8_t)(p->value + i);
    }
}

/* Adds one to the first `value` bytes of each row. */
void rows(const struct parameters* p, uint64_t block) {
    for (uint64_t i = block; i < p->header.items; i += p->header.blocks) {
        for (uint64_t j = 0; j < p->value; ++j)
            ++ON_DEVICE(uint8_t, ON_DEVICE(uint64_t, p->to)[i])[j];
    }
}
