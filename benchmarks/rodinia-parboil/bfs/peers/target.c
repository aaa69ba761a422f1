#include "../../../common/target_support.h"
#include "../bfs.h"

static long long search(int count, const Node* nodes, const int* edges, int source, int* distance) {
#pragma omp target teams distribute parallel for simd
    for (int v = 0; v < count; v++)
        distance[v] = v == source ? 0 : kUnreached;

    long long farness = 0;
    for (int level = 0, frontier = 1; frontier > 0; level++) {
        frontier = 0;
#pragma omp target teams distribute parallel for simd reduction(+ : frontier) map(tofrom : frontier)
        for (int v = 0; v < count; v++) {
            if (distance[v] == level) {
                frontier++;
                // Threads that reach a node together all store the same distance.
                for (int e = nodes[v].firstEdge; e < nodes[v].firstEdge + nodes[v].edgeCount; e++)
                    if (distance[edges[e]] == kUnreached)
                        distance[edges[e]] = level + 1;
            }
        }
        farness += (long long)level * frontier;
    }
    return farness;
}

double solve(Graph* graph) {
    requireDevice();
    const int count = graph->nodeCount;
    const Node* nodes = graph->nodes;
    const int* edges = graph->edges;
    int* distance = graph->distance;
    double seconds = 0;

#pragma omp target data map(to : nodes[0 : count], edges[0 : graph->edgeCount]) map(from : distance[0 : count])
    {
        const double start = wallSeconds();
        for (int i = 0; i < graph->searches; i++)
            graph->farness[i] = search(count, nodes, edges, graph->sources[i], distance);
        seconds = wallSeconds() - start;
    }
    return seconds;
}
