#include "bfs.h"

#include <stdlib.h>

static long long search(const Graph* graph, int source, bool* frontier, bool* found) {
    const int count = graph->nodeCount;
    const Node* nodes = graph->nodes;
    const int* edges = graph->edges;
    int* distance = graph->distance;

#pragma omp parallel for
    for (int v = 0; v < count; v++) {
        distance[v] = v == source ? 0 : kUnreached;
        frontier[v] = v == source;
        found[v] = false;
    }

    long long farness = 0;
    int reached = 1;
    for (int level = 1; reached > 0; level++) {
#pragma omp parallel for
        for (int v = 0; v < count; v++) {
            if (!frontier[v])
                continue;
            for (int e = nodes[v].firstEdge; e < nodes[v].firstEdge + nodes[v].edgeCount; e++) {
                if (distance[edges[e]] == kUnreached) {
#pragma omp atomic write
                    found[edges[e]] = true;
                }
            }
        }

        reached = 0;
#pragma omp parallel for reduction(+ : reached)
        for (int v = 0; v < count; v++) {
            frontier[v] = found[v];
            if (found[v]) {
                distance[v] = level;
                found[v] = false;
                reached++;
            }
        }
        farness += (long long)level * reached;
    }
    return farness;
}

double solve(Graph* graph) {
    bool* frontier = allocate(graph->nodeCount, sizeof(bool));
    bool* found = allocate(graph->nodeCount, sizeof(bool));

    const double start = wallSeconds();
    for (int i = 0; i < graph->searches; i++)
        graph->farness[i] = search(graph, graph->sources[i], frontier, found);
    const double seconds = wallSeconds() - start;

    free(frontier);
    free(found);
    return seconds;
}
