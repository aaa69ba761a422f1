#include "../../../common/target_support.h"
#include "../lava_md.h"

static void addTerm(int count, const Box* boxes, const Particle* particles, Field* fields, double alpha) {
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < count; i++) {
        const Box* box = &boxes[i / kPerBox];
        const Particle here = particles[i];
        Field field = fields[i];
        for (int k = 0; k < box->neighbourCount; k++) {
            const Particle* other = &particles[box->neighbours[k] * kPerBox];
            for (int j = 0; j < kPerBox; j++) {
                const double dx = here.x - other[j].x;
                const double dy = here.y - other[j].y;
                const double dz = here.z - other[j].z;
                const double potential = other[j].charge * exp(-alpha * (dx * dx + dy * dy + dz * dz));
                const double force = 2 * alpha * potential;
                field.potential += potential;
                field.x += force * dx;
                field.y += force * dy;
                field.z += force * dz;
            }
        }
        fields[i] = field;
    }
}

double solve(Space* space) {
    requireDevice();
    const int count = space->boxCount * kPerBox;
    const Box* boxes = space->boxes;
    const Particle* particles = space->particles;
    Field* fields = space->fields;
    double seconds = 0;

#pragma omp target data map(to : boxes[0 : space->boxCount], particles[0 : count]) map(tofrom : fields[0 : count])
    {
        const double start = wallSeconds();
        for (int term = 0; term < space->terms; term++)
            addTerm(count, boxes, particles, fields, space->alphas[term]);
        seconds = wallSeconds() - start;
    }
    return seconds;
}
