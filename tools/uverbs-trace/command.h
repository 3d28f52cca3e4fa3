/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the command itself. */
#ifndef COMMAND_H
#define COMMAND_H

#include "message.h"
#include "shared.h"

#define TICK_NS (NANO / 10)
#define DEFAULT_PATIENCE 3

struct request {
	enum mode mode;
	unsigned int options;
	unsigned int patience;
	/* What is written, or for a replay read. */
	const char *file;
	char **program;
};

/* The launcher's side of a replay. */
struct referee {
	struct reader *reader;
	struct streams streams;
	struct vigil *vigils;
	uint64_t patience;
	int state;
};

int launch(const struct request *request);
void confine(void);

void referee_start(struct referee *referee, const struct request *request,
		   int state);
bool referee_tick(struct referee *referee);
bool referee_finish(struct referee *referee);

#endif
