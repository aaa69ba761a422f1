/* How staged loads (stages.hpp) lie in a block's shared memory.
 *
 * Each has a row for every trip of the round. A row holds the values of the block's 8 warps, or if `along` of its 32
 * lanes, and each of those has `length` side by side, so that they are read at once. Rows are 16 bytes longer than
 * that, which puts the values of one position in different banks.
 */
#ifndef AIRA_STAGE_LAYOUT_H
#define AIRA_STAGE_LAYOUT_H

#define AIRA_STAGE_BYTES 25600U
#define AIRA_STAGE_POSITIONS(along, length) (((along) ? 32 : 8) * (length))
#define AIRA_STAGE_PITCH(along, length, bytes) (AIRA_STAGE_POSITIONS(along, length) * (bytes) + 16)

#endif
