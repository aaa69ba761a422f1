/// Level-synchronous breadth-first search from many sources, as closeness centrality needs it.
#pragma once

#include "../../common/harness.h"

enum { kUnreached = -1 };

typedef struct {
    int firstEdge;
    int edgeCount;
} Node;

typedef struct {
    int nodeCount;
    int edgeCount;
    Node* nodes;
    int* edges; ///< The node that each edge leads to.
    int searches;
    int* sources;
    long long* farness; ///< For each search, the sum of the distances to all nodes.
    int* distance;      ///< Those of the last search.
} Graph;

/// Returns the seconds spent searching.
double solve(Graph* graph);
