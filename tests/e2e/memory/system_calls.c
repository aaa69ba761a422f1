// System calls and libraries, given data whose newest copy is on the device.
// PLAIN-SOURCES: inputs/plain_library.c
// FLAGS: -D_GNU_SOURCE -D_FORTIFY_SOURCE=2
#include "../../support/show.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

long library_sum(const int* values, size_t count);
long library_save(int file, const void* bytes, size_t count);

enum { kCount = 10000, kBytes = kCount * sizeof(int) };

static int file;

static int* change(int* values, int count) {
#pragma omp parallel for // OFFLOADS
    for (int i = 0; i < count; i++)
        values[i] = (values[i] * 3 + i) % 1000;
    return values;
}

static int* changed(int* values) {
    lseek(file, 0, SEEK_SET);
    return change(values, kCount);
}

static void saved(const char* how, long result) {
    static int contents[kCount];
    printf("%s: %ld %ld\n", how, result, (long)pread(file, contents, kBytes, 0));
    SHOW(contents);
}

static void loaded(const char* how, long result, int* values) {
    printf("%s: %ld\n", how, result);
    SHOW_MANY(change(values, kCount), kCount);
}

static void exercise(int* a) {
    saved("write", write(file, changed(a), kBytes));
    saved("pwrite", pwrite(file, changed(a), kBytes, 0));
    saved("syscall", syscall(SYS_write, file, changed(a), kBytes));
    saved("library", library_save(file, changed(a), kBytes));
    SHOW_INT(library_sum(changed(a), kCount));
    loaded("read", read(file, changed(a), kBytes), a);
    loaded("pread", pread(file, changed(a), kBytes / 2, 4), a);
    loaded("syscall", syscall(SYS_read, file, changed(a), kBytes), a);

    struct iovec parts[10];
    for (int i = 0; i < 10; i++)
        parts[i] = (struct iovec){a + (9 - i) * (kCount / 10), kBytes / 10};
    changed(a);
    saved("writev", writev(file, parts, 10));
    changed(a);
    loaded("readv", readv(file, parts, 10), a);

    FILE* stream = fopen("data", "r+");
    const long written = fwrite(changed(a), sizeof *a, kCount, stream);
    rewind(stream);
    saved("fwrite", written);
    loaded("fread", fread(changed(a), sizeof *a, kCount, stream), a);
    fclose(stream);

    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    SHOW_INT(send(ends[0], changed(a), kBytes, 0));
    loaded("recv", recv(ends[1], changed(a), kBytes, MSG_WAITALL), a);
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = 10};
    changed(a);
    SHOW_INT(sendmsg(ends[0], &message, 0));
    changed(a);
    loaded("recvmsg", recvmsg(ends[1], &message, MSG_WAITALL), a);
    loaded("an unlisted call", syscall(SYS_getrandom, changed(a), kBytes, 0) + read(file, a, kBytes), a);
}

// These share a page with an array that kernels write.
static void neighbours(void) {
    int* before = calloc(150, sizeof(int));
    char* path = strcpy(malloc(600), "data");
    struct stat* status = malloc(600);
    char* buffer = malloc(600);
    FILE* stream = fopen("buffered", "w");
    change(before, 150);
    SHOW_INT(stat(path, status));
    SHOW_INT(status->st_size);
    change(before, 150);
    SHOW_INT(close(open(path, O_RDONLY)));
    setvbuf(stream, buffer, _IOFBF, 600);
    fputs("kept until the flush", stream);
    change(before, 150);
    SHOW_INT(fflush(stream));
    SHOW_MANY(before, 150);
}

static int global[kCount];

int main(void) {
    file = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    exercise(calloc(kCount, sizeof(int)));
    exercise((int*)calloc(100 * kCount, sizeof(int)) + 12345);
    exercise(global);
    neighbours();
    return 0;
}
