/* What the compiler tells a skeleton's aira_lanes_item of a variant. */
#ifndef AIRA_LANE_WAYS_H
#define AIRA_LANE_WAYS_H

enum aira_lane_ways {
    AIRA_LANES_SHARE_SCRATCH = 1,
    AIRA_LANES_REORDER = 2 /* a sum of reals, which then rounds differently */
};

#endif
