#include "lava_md.h"

static void addTerm(int boxCount, const Box* boxes, const Particle* particles, Field* fields, double alpha) {
    int b, k, i, j;
    const Particle *home, *other;
    Field* field;
    double dx, dy, dz, potential, force;

#pragma omp parallel for private(k, i, j, home, other, field, dx, dy, dz, potential, force) schedule(dynamic)
    for (b = 0; b < boxCount; b++) {
        home = &particles[b * kPerBox];
        field = &fields[b * kPerBox];
        for (k = 0; k < boxes[b].neighbourCount; k++) {
            other = &particles[boxes[b].neighbours[k] * kPerBox];
            for (i = 0; i < kPerBox; i++) {
                for (j = 0; j < kPerBox; j++) {
                    dx = home[i].x - other[j].x;
                    dy = home[i].y - other[j].y;
                    dz = home[i].z - other[j].z;
                    potential = other[j].charge * exp(-alpha * (dx * dx + dy * dy + dz * dz));
                    force = 2 * alpha * potential;
                    field[i].potential += potential;
                    field[i].x += force * dx;
                    field[i].y += force * dy;
                    field[i].z += force * dz;
                }
            }
        }
    }
}

double solve(Space* space) {
    const double start = wallSeconds();
    for (int term = 0; term < space->terms; term++)
        addTerm(space->boxCount, space->boxes, space->particles, space->fields, space->alphas[term]);
    return wallSeconds() - start;
}
