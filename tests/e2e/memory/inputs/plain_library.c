// Stands for a library that AIRA did not compile.
#include <stddef.h>
#include <unistd.h>

long library_sum(const int* values, size_t count) {
    long sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

long library_save(int file, const void* bytes, size_t count) {
    return write(file, bytes, count);
}
