#pragma once

enum { WIDTH = 7 };
enum Sign { MINUS = -1, PLUS = 1 };

struct Tally {
    int calls;
};

#ifdef __cplusplus
extern "C" {
#endif

#pragma aira variant(shift) when(amount >= 0)
void shiftSerially(unsigned long count, float amount, double* values, struct Tally* tally);

#ifdef __cplusplus
}
#endif
