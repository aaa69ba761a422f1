/// One kernel for each level: the frontier is the nodes at that distance, so no masks are kept.
#include "../../../common/cuda_support.cuh"

extern "C" {
#include "../bfs.h"
}

constexpr int kThreads = 256;

static __global__ void startSearch(int count, int source, int* distance, int* visited) {
    const int v = blockIdx.x * kThreads + threadIdx.x;
    if (v < count)
        distance[v] = v == source ? 0 : kUnreached;
    if (v == 0)
        *visited = 0;
}

/// Threads that reach a node together all store the same distance.
static __global__ void expand(int count, const Node* __restrict__ nodes, const int* __restrict__ edges, int level,
                              int* distance, int* visited) {
    const int v = blockIdx.x * kThreads + threadIdx.x;
    const bool inFrontier = v < count && distance[v] == level;
    const int frontier = __syncthreads_count(inFrontier);
    if (threadIdx.x == 0 && frontier > 0)
        atomicAdd(visited, frontier);
    if (!inFrontier)
        return;
    const Node node = nodes[v];
    for (int e = node.firstEdge; e < node.firstEdge + node.edgeCount; e++)
        if (distance[edges[e]] == kUnreached)
            distance[edges[e]] = level + 1;
}

double solve(Graph* graph) {
    const int count = graph->nodeCount;
    const unsigned blocks = blocksFor(count, kThreads);
    const DeviceArray<Node> nodes(graph->nodes, count);
    const DeviceArray<int> edges(graph->edges, graph->edgeCount);
    DeviceArray<int> distance(count);
    DeviceArray<int> visited(1);

    const double start = finishedSeconds();
    for (int i = 0; i < graph->searches; i++) {
        launch(startSearch, blocks, kThreads, count, graph->sources[i], distance.data(), visited.data());
        for (int level = 0, before = -1, total = 0; total > before; level++) {
            before = total;
            launch(expand, blocks, kThreads, count, nodes.data(), edges.data(), level, distance.data(), visited.data());
            visited.download(&total);
            graph->farness[i] += static_cast<long long>(level) * (total - before);
        }
    }
    const double seconds = finishedSeconds() - start;

    distance.download(graph->distance);
    return seconds;
}
