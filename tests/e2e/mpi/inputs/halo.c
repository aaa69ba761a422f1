/* Heat spreads over a grid whose rows are divided between the ranks. Usage: halo [WIDTH ROWS_A_RANK STEPS]
 *
 * Rows of the default width are past the size that Open MPI copies eagerly, so one rank reads another's memory.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const long width = argc > 3 ? atol(argv[1]) : 4096, rows = argc > 3 ? atol(argv[2]) : 64;
    const int steps = argc > 3 ? atoi(argv[3]) : 10, above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks;
    double* now = calloc((rows + 2) * width, sizeof *now);
    double* next = calloc((rows + 2) * width, sizeof *next);

#pragma omp parallel for
    for (long i = 1; i <= rows; i++)
        for (long j = 1; j < width - 1; j++)
            now[i * width + j] = (i * 31 + j * 7 + rank * 101) % 256;

    for (int step = 0; step < steps; step++) {
        MPI_Request requests[4];
        MPI_Irecv(now, width, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(now + (rows + 1) * width, width, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(now + rows * width, width, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Isend(now + width, width, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
#pragma omp parallel for
        for (long i = 1; i <= rows; i++)
            for (long j = 1; j < width - 1; j++) {
                const double* cell = &now[i * width + j];
                next[i * width + j] = (cell[-1] + cell[1] + cell[-width] + cell[width]) / 4;
            }
        double* swap = now;
        now = next;
        next = swap;
    }

    long mine = 0, total = 0;
#pragma omp parallel for reduction(+ : mine)
    for (long i = width; i < (rows + 1) * width; i++)
        mine += (long)(now[i] * 1024) * (i % 13 + rank);
    MPI_Reduce(&mine, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("checksum %ld\n", total);
    return MPI_Finalize();
}
