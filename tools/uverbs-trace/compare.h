/* SPDX-License-Identifier: GPL-2.0 */
/* Whether two calls are the same, apart from what changes from run to run. */
#ifndef COMPARE_H
#define COMPARE_H

#include "reader.h"
#include "schema.h"

/*
 * What one run's values have become in the other, and a line for each
 * difference.
 */
struct comparison {
	struct map addresses;
	struct map handles;
	struct map numbers;
	struct text differences;
	bool is_replay;
};

uint64_t call_key(const struct call *call);
bool compare_calls(struct comparison *comparison, const struct call *a,
		   const struct call *b);
void comparison_free(struct comparison *comparison);

/*
 * Returns the number of calls that differ, or -1 with the error in one of the
 * readers.
 */
long diff_recordings(struct reader *a, struct reader *b, int fd);

#endif
