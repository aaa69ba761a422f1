// Every way of getting memory offloads, and an address that is used again holds its new contents.
#include "../../support/show.h"

#include <alloca.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

static void bump(char* bytes, long n) {
#pragma omp parallel for // OFFLOADS
    for (long i = 0; i < n; i++)
        bytes[i] += i % 5 + 1;
}

static long total(const char* bytes, long n) {
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) // OFFLOADS
    for (long i = 0; i < n; i++)
        sum += bytes[(i * 7) % n];
    return sum;
}

static void* use(const char* what, void* memory, long n) {
    char* bytes = static_cast<char*>(memset(memory, what[0] % 8, n));
    bump(bytes, n);
    bump(bytes, n);
    printf("%s %ld: %ld %d\n", what, n, total(bytes, n), bytes[n - 1]);
    bump(bytes, n); // left on the device
    return memory;
}

struct alignas(128) Line {
    char bytes[128];
};

static void allocators(long n) {
    free(use("malloc", malloc(n), n));
    char* zeroed = static_cast<char*>(calloc(n, 1));
    SHOW_INT(total(zeroed, n));
    free(use("calloc", zeroed, n));
    for (size_t alignment = 16; alignment <= (4 << 20); alignment *= 8) {
        void* aligned = nullptr;
        SHOW_INT(posix_memalign(&aligned, alignment, n) + reinterpret_cast<uintptr_t>(aligned) % alignment);
        free(use("posix_memalign", aligned, n));
    }
    free(use("aligned_alloc", aligned_alloc(64, n * 64), n));
    free(use("memalign", memalign(256, n), n));
    free(use("valloc", valloc(n), n));
    free(use("reallocarray", reallocarray(nullptr, n, 1), n));
    delete[] static_cast<char*>(use("new[]", new char[n], n));
    delete[] static_cast<Line*>(use("aligned new[]", new Line[n / 128 + 1], n));
    use("alloca", alloca(n), n);

    char* text = nullptr;
    SHOW_INT(asprintf(&text, "%*s", static_cast<int>(n), ""));
    free(use("strdup", strdup(text), n));
    free(use("libc's own", text, n));
}

static void growAndShrink() {
    char* bytes = nullptr;
    long kept = 0;
    for (long n : {100L, 110L, 5000L, 200000L, 3000000L, 1000000L, 300000000L, 4000L, 10L}) {
        bytes = static_cast<char*>(realloc(bytes, n));
        const long used = n < 4000000 ? n : 4000000;
        if (used > kept)
            memset(bytes + kept, 1, used - kept);
        kept = used;
        SHOW_INT(total(bytes, used));
        bump(bytes, used);
    }
    SHOW_MANY(bytes, kept);
    free(bytes);
}

[[gnu::noinline]] static void onStack(const char* what) {
    char bytes[20000];
    use(what, bytes, sizeof bytes);
}

static void mappings() {
    const long n = 100000;
    const int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    char* mapped = static_cast<char*>(use("mmap", mmap(nullptr, n, PROT_READ | PROT_WRITE, anonymous, -1, 0), n));
    mapped = static_cast<char*>(mremap(mapped, n, 50 * n, MREMAP_MAYMOVE));
    bump(mapped, 2 * n);
    mprotect(mapped, 50 * n, PROT_READ);
    SHOW_INT(total(mapped, 2 * n));
    mprotect(mapped, 50 * n, PROT_READ | PROT_WRITE);
    bump(mapped, n);
    madvise(mapped, 8192, MADV_DONTNEED);
    SHOW_INT(total(mapped, n));
    bump(mapped, n);
    munmap(mapped, 50 * n);
    mapped = static_cast<char*>(mmap(mapped, n, PROT_READ | PROT_WRITE, anonymous | MAP_FIXED, -1, 0));
    SHOW_INT(total(mapped, n));

    // The mapping is longer than the file, and the file changes underneath it.
    const int file = open("mapped", O_RDWR | O_CREAT | O_TRUNC, 0600);
    SHOW_INT(ftruncate(file, n));
    char* shared = static_cast<char*>(use("file", mmap(nullptr, n, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), n));
    const char* readOnly = static_cast<char*>(mmap(nullptr, 2 * n, PROT_READ, MAP_SHARED, file, 0));
    SHOW_INT(total(readOnly, n));
    SHOW_INT(pwrite(file, "changed", 7, 5000));
    SHOW_INT(total(readOnly, n));
    bump(shared, n);
    SHOW_INT(total(readOnly, n));

    static const char constant[5000] = "read-only data";
    SHOW_INT(total(constant, sizeof constant) + total("a literal", 9));
}

// An allocator of the program's own, with its headers between the arrays.
static void pool(char* memory) {
    for (long i = 0; i < 4; i++) {
        memcpy(memory + i * 10008, &i, sizeof i);
        use("pool", memory + i * 10008 + 8, 10000);
    }
    SHOW_MANY(memory, 4 * 10008);
}

int main() {
    for (long n : {24, 3000, 70000, 600000})
        allocators(n);
    growAndShrink();
    onStack("one frame");
    onStack("the next at its address");
    mappings();
    static char staticPool[50000];
    pool(staticPool);
    pool(static_cast<char*>(malloc(50000)));
    pool(static_cast<char*>(sbrk(50000)));
}
