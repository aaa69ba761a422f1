#include "scale.h"

double factors[] = {1, 2, 3};

double scale(double value) {
    return value * factors[(int)value % 3];
}
