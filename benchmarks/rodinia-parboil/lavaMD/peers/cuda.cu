/// A block for each box and a thread for each particle; the neighbouring boxes pass through shared memory.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../lava_md.h"
}

static __global__ void addTerm(const Box* __restrict__ boxes, const Particle* __restrict__ particles,
                               Field* __restrict__ fields, double alpha) {
    __shared__ Particle others[kPerBox];
    const Box& box = boxes[blockIdx.x];
    const int i = blockIdx.x * kPerBox + threadIdx.x;
    const Particle here = particles[i];
    Field field = fields[i];
    for (int k = 0; k < box.neighbourCount; k++) {
        others[threadIdx.x] = particles[box.neighbours[k] * kPerBox + threadIdx.x];
        __syncthreads();
        for (const Particle& other : others) {
            const double dx = here.x - other.x;
            const double dy = here.y - other.y;
            const double dz = here.z - other.z;
            const double potential = other.charge * exp(-alpha * (dx * dx + dy * dy + dz * dz));
            const double force = 2 * alpha * potential;
            field.potential += potential;
            field.x += force * dx;
            field.y += force * dy;
            field.z += force * dz;
        }
        __syncthreads();
    }
    fields[i] = field;
}

double solve(Space* space) {
    const size_t count = static_cast<size_t>(space->boxCount) * kPerBox;
    const DeviceArray<Box> boxes(space->boxes, space->boxCount);
    const DeviceArray<Particle> particles(space->particles, count);
    DeviceArray<Field> fields(count);

    const double start = finishedSeconds();
    for (int term = 0; term < space->terms; term++)
        launch(addTerm, space->boxCount, kPerBox, boxes.data(), particles.data(), fields.data(), space->alphas[term]);
    const double seconds = finishedSeconds() - start;

    fields.download(space->fields);
    return seconds;
}
