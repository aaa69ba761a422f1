/* Two ranks hand MPI arrays whose newest copy is on the device, and read what arrives with a kernel. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 32768, kHalf = kCount / 2 };
static long global[kCount];
static int rank, peer, round_;
static long *out, *in;

static void fill(long* values, long seed) {
#pragma omp parallel for
    for (int i = 0; i < kCount; i++)
        values[i] = seed + 3 * i;
}

static void begin(void) {
    fill(out, 1000 * ++round_ + rank);
    fill(in, -round_);
}

static void show(const char* what, const long* values) {
    long sum = 0, sums[2];
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < kCount; i++)
        sum += values[i] * (i % 7 + 1);
    MPI_Gather(&sum, 1, MPI_LONG, sums, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s %ld %ld\n", what, sums[0], sums[1]);
}

static void pointToPoint(void) {
    const MPI_Comm world = MPI_COMM_WORLD;
    begin();
    int (*volatile send)(const void*, int, MPI_Datatype, int, int, MPI_Comm) = MPI_Send;
    if (rank == 0)
        send(out, kCount, MPI_LONG, peer, 0, world);
    else
        MPI_Recv(in, kCount, MPI_LONG, peer, 0, world, MPI_STATUS_IGNORE);
    show("send", in);

    begin();
    fill(global, rank);
    PMPI_Sendrecv(global, kCount, MPI_LONG, peer, 0, in, kCount, MPI_LONG, peer, 0, world, MPI_STATUS_IGNORE);
    show("global", in);

    begin();
    MPI_Datatype shifted;
    const int length = kHalf, displacement = -kHalf;
    MPI_Type_indexed(1, &length, &displacement, MPI_LONG, &shifted);
    MPI_Type_commit(&shifted);
    MPI_Sendrecv(out + kHalf, 1, shifted, peer, 0, in + kCount, 1, shifted, peer, 0, world, MPI_STATUS_IGNORE);
    show("derived", in);

    /* A kernel runs on the other half of both arrays before the peer has even asked for the data. */
    begin();
    MPI_Request requests[2];
    MPI_Isend(out, kHalf + 1, MPI_LONG, peer, 0, world, &requests[0]);
    long *a = out, *b = in;
#pragma omp parallel for
    for (int i = kHalf + 1; i < kCount; i++)
        b[i] = a[i] += a[i - kHalf - 1];
    MPI_Barrier(world);
    MPI_Irecv(in, kHalf + 1, MPI_LONG, peer, 0, world, &requests[1]);
    for (int done = 0; !done;)
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    show("overlapped", in);
}

static void collectives(void) {
    const MPI_Comm world = MPI_COMM_WORLD;
    begin();
    MPI_Bcast(out, kCount, MPI_LONG, 1, world);
    show("broadcast", out);
    begin();
    MPI_Allreduce(MPI_IN_PLACE, out, kCount, MPI_LONG, MPI_SUM, world);
    show("in place", out);
    begin();
    const int counts[] = {kHalf, kHalf}, places[] = {kHalf, 0};
    MPI_Alltoallv(out, counts, places, MPI_LONG, in, counts, places, MPI_LONG, world);
    show("all to all", in);
    begin();
    MPI_Request request;
    MPI_Iallgather(out, kHalf, MPI_LONG, in, kHalf, MPI_LONG, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    show("gather", in);
}

/* These keep their buffers on the host, so each has arrays of its own. */
static void lasting(int oneSided) {
    out = malloc(sizeof global), in = malloc(sizeof global);
    MPI_Request requests[2];
    MPI_Send_init(out, kCount, MPI_LONG, peer, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Recv_init(in, kCount, MPI_LONG, peer, 0, MPI_COMM_WORLD, &requests[1]);
    for (int turn = 0; turn < 2; turn++) {
        begin();
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        show("persistent", in);
    }
    if (!oneSided)
        return;

    out = malloc(sizeof global), in = malloc(sizeof global);
    MPI_Win window;
    MPI_Win_create(in, sizeof global, sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    begin();
    MPI_Win_fence(0, window);
    MPI_Put(out, kHalf, MPI_LONG, peer, 5, kHalf, MPI_LONG, window);
    MPI_Win_fence(0, window);
    show("window", in);
    MPI_Win_free(&window);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = 1 - rank;
    out = malloc(sizeof global), in = malloc(sizeof global);
    pointToPoint();
    collectives();
    lasting(argc > 1);
    return MPI_Finalize();
}
