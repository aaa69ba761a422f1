/// The check repeats two searches with a serial queue: the last, distance by distance, and one drawn at random.
#include "bfs.h"

#include <stdlib.h>

static const Program kProgram = {.name = "bfs",
                                 .nCounts = "nodes",
                                 .stepsCount = "searches",
                                 .largestN = 100000000,
                                 .tiny = {5000, 3},
                                 .small = {100000, 110},
                                 .medium = {400000, 280},
                                 .large = {1000000, 1250}};

enum { kMostEdges = 11 };

/// A ring, which makes every node reachable, and edges to random nodes.
static Graph makeGraph(Random* random, int count, int searches) {
    Graph graph = {.nodeCount = count,
                   .nodes = allocate(count, sizeof(Node)),
                   .edges = allocate((size_t)count * kMostEdges, sizeof(int)),
                   .searches = searches,
                   .sources = allocate(searches, sizeof(int)),
                   .farness = allocateZeroed(searches, sizeof(long long)),
                   .distance = allocate(count, sizeof(int))};
    for (int v = 0; v < count; v++) {
        graph.nodes[v] = (Node){graph.edgeCount, 1 + randomBelow(random, kMostEdges)};
        graph.edges[graph.edgeCount++] = (v + 1) % count;
        for (int e = 1; e < graph.nodes[v].edgeCount; e++)
            graph.edges[graph.edgeCount++] = randomBelow(random, count);
    }
    for (int i = 0; i < searches; i++)
        graph.sources[i] = randomBelow(random, count);
    return graph;
}

/// Fills `distance` and returns its sum.
static long long searchWithQueue(const Graph* graph, int source, int* distance) {
    int* queue = allocate(graph->nodeCount, sizeof(int));
    for (int v = 0; v < graph->nodeCount; v++)
        distance[v] = kUnreached;
    distance[source] = 0;
    queue[0] = source;
    long long farness = 0;
    for (int head = 0, tail = 1; head < tail; head++) {
        const int v = queue[head];
        farness += distance[v];
        for (int e = 0; e < graph->nodes[v].edgeCount; e++) {
            const int next = graph->edges[graph->nodes[v].firstEdge + e];
            if (distance[next] == kUnreached) {
                distance[next] = distance[v] + 1;
                queue[tail++] = next;
            }
        }
    }
    free(queue);
    return farness;
}

static int countMistakes(const Graph* graph, Random* random) {
    int* distance = allocate(graph->nodeCount, sizeof(int));
    const int repeated[] = {randomBelow(random, graph->searches), graph->searches - 1};
    int mistakes = 0;
    for (int i = 0; i < 2; i++)
        mistakes += graph->farness[repeated[i]] != searchWithQueue(graph, graph->sources[repeated[i]], distance);
    for (int v = 0; v < graph->nodeCount; v++)
        mistakes += graph->distance[v] != distance[v];
    free(distance);
    return mistakes;
}

int main(int argc, char** argv) {
    const Options options = parseOptions(&kProgram, argc, argv);
    Random random = {options.seed};
    Graph graph = makeGraph(&random, options.n, options.steps);

    const double seconds = solve(&graph);

    if (options.corrupt)
        graph.distance[options.n / 2] += 1;
    const size_t workingSet =
        graph.nodeCount * (sizeof(Node) + sizeof(int) + 2 * sizeof(bool)) + graph.edgeCount * sizeof(int);
    return report(workingSet, seconds, countMistakes(&graph, &random), 0);
}
