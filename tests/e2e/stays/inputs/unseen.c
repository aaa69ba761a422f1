int unseen(int x) {
    return 5 * x + 1;
}
