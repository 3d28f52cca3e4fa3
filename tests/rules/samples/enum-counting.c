// SPDX-License-Identifier: GPL-2.0
/* Enums that start to count part of the way through, and others that only seem to. */
#include "sample.h"

enum stage { STAGE_NEW = 1, STAGE_OPEN, STAGE_BUSY, STAGE_DONE };
enum event { EVENT_SENT, EVENT_RECEIVED = 1 << 7, EVENT_READ, EVENT_WRITTEN, EVENT_LOST };
enum side { SIDE_NONE, SIDE_LEFT, SIDE_RIGHT };

int counted(enum stage stage, u32 word)
{
	if (stage & STAGE_BUSY) /* FLAGGED */
		return word & ~(STAGE_OPEN | STAGE_DONE); /* FLAGGED */
	return word & EVENT_WRITTEN ? 1U : 0; /* FLAGGED */
}

int not_counted(enum event event, enum side side, enum stage stage, u32 word)
{
	if (event & EVENT_RECEIVED || side & SIDE_RIGHT)
		return word & (1 << STAGE_BUSY);
	return (word & 7) == STAGE_DONE && stage == STAGE_OPEN;
}
