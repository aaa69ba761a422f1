// Host threads that launch, write and wait beside each other's data.
// FLAGS: -pthread
#include "../../support/show.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

// Slices end in the middle of pages, and even of words.
enum { kThreads = 4, kSlice = 30011, kRounds = 60 };

static void increment(unsigned char* bytes, int n) {
#pragma omp parallel for num_threads(2) // OFFLOADS
    for (int i = 0; i < n; i++)
        bytes[i]++;
}

static atomic_int stale_reads;

static void* launch_on_slice(void* slice) {
    // Servers often block every signal in their workers.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    unsigned char* bytes = slice;
    for (int round = 1; round <= kRounds; round++) {
        increment(bytes, kSlice - 1);
        bytes[kSlice - 1]++; // between this slice and the next
        stale_reads += bytes[0] != round || bytes[round * 499] != round;
    }
    return NULL;
}

static void on_slices(unsigned char* bytes) {
    pthread_t threads[kThreads];
    for (int t = 0; t < kThreads; t++)
        pthread_create(&threads[t], NULL, launch_on_slice, bytes + t * kSlice);
    for (int t = 0; t < kThreads; t++)
        pthread_join(threads[t], NULL);
    SHOW_MANY(bytes, kThreads * kSlice);
}

// Every thread faults on the same pages at once, and none may see them before the data is there.
static void read_together(void) {
    enum { kBytes = 3 << 20 };
    unsigned char* bytes = calloc(kBytes, 1);
    for (int round = 1; round <= 20; round++) {
        increment(bytes, kBytes);
#pragma omp parallel
        for (int i = 0; i < kBytes; i += 1021)
            stale_reads += ((volatile unsigned char*)bytes)[i] != round;
    }
}

static int channel[2];

static void* wait_for_message(void* buffer) {
    return (void*)read(channel[0], buffer, 5);
}

// The buffer shares a page with the array, and the call is under way before and after the launches.
static void blocked_beside_a_kernel(void) {
    unsigned char* bytes = calloc(kSlice + 5, 1);
    pthread_t reader;
    void* result;
    SHOW_INT(pipe(channel));
    pthread_create(&reader, NULL, wait_for_message, bytes + kSlice);
    usleep(20000);
    increment(bytes, kSlice);
    increment(bytes, kSlice);
    SHOW_INT(write(channel[1], "hello", 5));
    pthread_join(reader, &result);
    SHOW_INT((long)result);
    SHOW_MANY(bytes, kSlice + 5);
}

struct team {
    pthread_barrier_t barrier;
    unsigned char bytes[kSlice];
};

static void* wait_each_round(void* team) {
    for (int round = 0; round < 10 * kRounds; round++)
        pthread_barrier_wait(&((struct team*)team)->barrier);
    return NULL;
}

static void barrier_beside_an_array(void) {
    struct team* team = calloc(1, sizeof *team);
    pthread_t waiter;
    pthread_barrier_init(&team->barrier, NULL, 2);
    pthread_create(&waiter, NULL, wait_each_round, team);
    for (int round = 0; round < 10 * kRounds; round++) {
        increment(team->bytes, kSlice);
        pthread_barrier_wait(&team->barrier);
    }
    pthread_join(waiter, NULL);
    SHOW(team->bytes);
}

static unsigned char global[kThreads * kSlice];

int main(void) {
    blocked_beside_a_kernel();
    unsigned char on_stack[kThreads * kSlice] = {0};
    on_slices(calloc(kThreads, kSlice));
    on_slices(global);
    on_slices(on_stack);
    read_together();
    barrier_beside_an_array();
    SHOW_INT(stale_reads);
    return 0;
}
