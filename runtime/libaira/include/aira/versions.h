/* What the stubs of a file that is compiled with --aira-versions call, besides those of stub.h.
 *
 *     aira_offer_versions(&loop, table);
 *     if (!aira_loop_begin(&loop)) { run aira_chosen_version(&loop), or else the original; aira_loop_end(&loop);
 * }
 */
#ifndef AIRA_VERSIONS_H
#define AIRA_VERSIONS_H

#include "stub.h"

#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif

/* `table` is static text that lists the loop's versions, and starts with the version of its own format. */
AIRA_STUB_ENTRY void aira_offer_versions(struct aira_loop* aira_loop, const char* aira_table);

/* The number of a version in the table that this processor can run on this thread's variables; else -1. */
AIRA_STUB_ENTRY int aira_chosen_version(struct aira_loop* aira_loop);

#ifdef __cplusplus
}
#endif

#endif
