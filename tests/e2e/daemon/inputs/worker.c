/* Launches one kind of region over and over, checking each result, and obeys a letter at a time on its input:
 *
 *   f  forks a child that launches too     r  starts a child behind libc's back, which only holds the descriptors
 *   c  closes every descriptor above 2     x  leaves main() through pthread_exit
 *
 * It prints "right" when its input ends. It sleeps most of the time, so that tests need no idle machine.
 */
#define _GNU_SOURCE
#include <omp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kSize = 1000 };
static long values[kSize];

static void check(int right) {
    if (!right) {
        puts("wrong");
        exit(1);
    }
}

static void plain(void) {
#pragma omp parallel for
    for (int i = 0; i < kSize; i++)
        values[i] = 3 * i;
    check(values[kSize - 1] == 3 * (kSize - 1));
    values[kSize - 1] = 0;
}

static void hostOnly(void) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 16; i++)
        sum += getppid() >= 0;
    check(sum == 16);
}

static void counting(void) {
    int members = 0;
#pragma omp parallel reduction(+ : members)
    members += omp_get_thread_num() < omp_get_num_threads();
    check(members == omp_get_max_threads());
}

/* One region that lasts until there is input. */
static void endless(void) {
#pragma omp parallel
    {
        struct pollfd input = {0, POLLIN, 0};
        poll(&input, 1, -1);
    }
}

#ifdef THREADPRIVATE
static int mine;
#pragma omp threadprivate(mine)

static void remembering(void) {
    static int started;
    int kept = 0;
#pragma omp parallel reduction(+ : kept)
    {
        kept += !started || mine == omp_get_thread_num() + 1;
        mine = omp_get_thread_num() + 1;
    }
    started = 1;
    check(kept == omp_get_max_threads());
    for (int i = 0; i < 50; i++) {
        plain();
        usleep(10000);
    }
}
#endif

static void launch(const char* kind) {
    if (strcmp(kind, "plain") == 0)
        plain();
    else if (strcmp(kind, "host-only") == 0)
        hostOnly();
    else if (strcmp(kind, "counting") == 0)
        counting();
    else if (strcmp(kind, "endless") == 0)
        endless();
#ifdef THREADPRIVATE
    else
        remembering();
#endif
}

static void waitForEndOfInput(void) {
    struct pollfd input = {0, 0, 0};
    poll(&input, 1, -1);
    _exit(0);
}

static void obey(char letter) {
    if (letter == 'f' && fork() == 0) {
        omp_set_num_threads(1); /* libgomp's pool does not survive a fork. */
        plain();
        waitForEndOfInput();
    }
    if (letter == 'r' && syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
        waitForEndOfInput();
    if (letter == 'c')
        closefrom(3);
    if (letter == 'x')
        pthread_exit(NULL);
    printf("%c\n", letter);
    fflush(stdout);
}

int main(int argc, char** argv) {
    const int threads = omp_get_max_threads();
    for (char letter = 0;;) {
        launch(argc > 1 ? argv[1] : "plain");
        check(omp_get_max_threads() == threads);
        struct pollfd input = {0, POLLIN, 0};
        if (poll(&input, 1, 5) <= 0)
            continue;
        if (read(0, &letter, 1) != 1)
            break;
        obey(letter);
    }
    puts("right");
    return 0;
}
