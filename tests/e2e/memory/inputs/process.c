// What a process can do while its data is on a device. The argument names a case; test_process.py runs them all.
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { kCount = 100000 };

static long* data;

static void add_to(long* values, long count) {
#pragma omp parallel for
    for (long i = 0; i < count; i++)
        values[i] += i;
}

static void step(void) {
    add_to(data, kCount);
}

static void show(void) {
    long sum = 0;
    for (long i = 0; i < kCount; i++)
        sum += data[i];
    printf("%ld\n", sum);
    fflush(stdout);
}

static int show_in_destructor;

__attribute__((destructor)) static void destructor(void) {
    if (show_in_destructor)
        show();
}

static void at_exit(void) {
    show_in_destructor = 1;
    atexit(show); // before the device is opened, so it runs after the driver's own handler would
    step();
    step();
    exit(3);
}

static void* step_and_show(void* unused) {
    step();
    show();
    return unused;
}

static void forks(void) {
    step();
    step();
    if (fork() == 0) {
        show();
        // libgomp's own team does not survive a fork, but a new thread gets a new one.
        pthread_t thread;
        pthread_create(&thread, NULL, step_and_show, NULL);
        pthread_join(thread, NULL);
        _exit(0);
    }
    wait(NULL);
    step();
    printf("%d\n", system("exit 5"));
    show();
    step();
    fflush(stdout);
    execlp("echo", "echo", "replaced", NULL);
}

static void* launch_for_ever(void* values) {
    for (;;)
        add_to(values, kCount);
    return NULL;
}

static void exit_during_a_launch(void) {
    pthread_t thread;
    step();
    pthread_create(&thread, NULL, launch_for_ever, calloc(kCount, sizeof(long)));
    usleep(20000);
    show();
    exit(4);
}

static sigjmp_buf recovery;

static void recover(int signal, siginfo_t* info, void* context) {
    (void)context;
    printf("signal %d at %p\n", signal, info->si_addr);
    show();
    siglongjmp(recovery, 1);
}

static void leave(int signal) {
    (void)signal;
    show();
    _exit(7);
}

static long* volatile nowhere = (long*)16;

static void own_handler(void) {
    struct sigaction action = {.sa_sigaction = recover, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    step();
    show();
    step();
    if (sigsetjmp(recovery, 1) == 0)
        *nowhere = 1;
    sigaction(SIGSEGV, NULL, &action);
    printf("still its own: %d\n", action.sa_sigaction == recover);
    signal(SIGSEGV, leave);
    step();
    show();
    step();
    raise(SIGSEGV);
}

static int recurse(volatile const char* above) {
    volatile char frame[1000] = {*above};
    return nowhere != NULL ? recurse(frame) + frame[1] : 0;
}

static void stack_overflow(void) {
    const stack_t stack = {.ss_sp = malloc(32768), .ss_size = 32768};
    const struct sigaction action = {.sa_handler = leave, .sa_flags = SA_ONSTACK};
    sigaltstack(&stack, NULL);
    sigaction(SIGSEGV, &action, NULL);
    step();
    show();
    step();
    recurse("");
}

static volatile sig_atomic_t ticks;

static void tick(int signal) {
    (void)signal;
    ticks += data[kCount / 2] >= 0;
}

static void timer_signals(void) {
    struct sigaction action = {.sa_handler = tick, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    for (int i = 0; i < 200; i++) {
        step();
        void* volatile block = malloc(40 << 20); // so that some signals interrupt the allocator
        free(block);
    }
    while (ticks == 0)
        pause();
    show();
}

static void on_own_stack(void) {
    long local[3000] = {0};
    add_to(local, 3000);
    add_to(local, 3000);
    printf("%ld\n", local[2999]);
}

static void coroutine(void) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = malloc(1 << 20), .ss_size = 1 << 20};
    callee.uc_link = &caller;
    makecontext(&callee, on_own_stack, 0);
    swapcontext(&caller, &callee);
}

static void host_crash(void) {
    step();
    show();
    step();
    *nowhere = 1;
}

static void kernel_crash(void) {
    add_to(nowhere, 100);
}

static void late_kernel_crash(void) {
    step();
    add_to(nowhere, 100);
    show();
}

static void write_to_read_only(void) {
    long* values = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    add_to(values, 1024);
    mprotect(values, 8192, PROT_READ);
    add_to(values, 1024);
}

// Alternate pages change hands, which would take more mappings than Linux allows.
static void scattered(void) {
    enum { kPages = 70000, kPerPage = 4096 / sizeof(long) };
    long* values = calloc(kPages, 4096);
    long sum = 0;
    add_to(values, (long)kPages * kPerPage);
    for (long page = 0; page < kPages; page += 2)
        sum += pread(-1, &values[page * kPerPage + 100], 1, 0);
    for (long page = 0; page < kPages; page++)
        sum += values[page * kPerPage];
    printf("%ld\n", sum);
}

static void ordinary(void) {
    long* rows[3] = {calloc(10, sizeof(long)), calloc(5000, sizeof(long)), data};
    step();
    for (int i = 0; i < 3; i++)
        add_to(rows[i], 10);
    show();
    printf("%ld\n", rows[0][9] + rows[1][9]);
    free(rows[0]);
    free(rows[1]);
}

#define CASE(name)                                                                                                     \
    if (strcmp(argv[1], #name) == 0)                                                                                   \
    name()

int main(int argc, char** argv) {
    if (argc != 2)
        return 2;
    data = calloc(kCount, sizeof *data);
    CASE(at_exit);
    CASE(forks);
    CASE(exit_during_a_launch);
    CASE(own_handler);
    CASE(stack_overflow);
    CASE(timer_signals);
    CASE(coroutine);
    CASE(host_crash);
    CASE(kernel_crash);
    CASE(late_kernel_crash);
    CASE(write_to_read_only);
    CASE(scattered);
    CASE(ordinary);
    return 0;
}
