int drawElsewhere(int* state) {
    return *state = *state * 7 % 103 + 1;
}

int weighElsewhere(int* cells, int index) {
    return cells[index] * index;
}
