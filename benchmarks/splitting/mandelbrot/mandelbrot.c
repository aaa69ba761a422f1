#include "mandelbrot.h"

static long render(int n, double left, double top, double pixel, int* escape) {
    long total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            double x = 0;
            double y = 0;
            int step = 0;
            for (; step < kMostSteps && x * x + y * y <= 4; step++) {
                const double next = x * x - y * y + (left + column * pixel);
                y = 2 * x * y + (top + row * pixel);
                x = next;
            }
            escape[row * n + column] = step;
            total += step;
        }
    }
    return total;
}

double solve(Zoom* zoom) {
    const double start = wallSeconds();
    for (int frame = 0; frame < zoom->frames; frame++) {
        const double pixel = pixelSize(zoom, frame);
        const double half = 0.5 * zoom->n * pixel;
        zoom->total[frame] = render(zoom->n, zoom->centreX - half, zoom->centreY - half, pixel, zoom->escape);
    }
    return wallSeconds() - start;
}
