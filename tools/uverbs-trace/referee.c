// SPDX-License-Identifier: GPL-2.0
/*
 * The launcher's side of a replay. Polling makes no call and may be inlined
 * anywhere, so it is seen from outside: a process that has a completion queue,
 * keeps running, and is long overdue with its next call.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "print.h"

struct vigil {
	uint64_t calls;
	uint64_t cpu_time;
	uint64_t waited;
	bool told;
};

static void transfer(ssize_t done, size_t size)
{
	if (done != (ssize_t)size)
		die(EXIT_STOPPED, "cannot use the replay's state: %s.",
		    strerror(errno));
}

void referee_start(struct referee *referee, const struct request *request,
		   int state)
{
	struct streams *streams = &referee->streams;
	struct state head = {};
	size_t size;

	referee->reader = recording_open(request->file);
	transfer(ftruncate(state, LINKS_OFFSET), 0);
	referee->reader->links = state;
	referee->reader->links_start = LINKS_OFFSET;
	if (!streams_list(referee->reader, streams))
		die(EXIT_BAD_INPUT, "%s %s", request->file,
		    referee->reader->error);
	referee->state = state;
	referee->patience = request->patience * NANO;
	referee->vigils = heap_zeros(streams->count * sizeof(struct vigil));

	head.streams = streams->count;
	head.end_time = streams->end_time;
	size = streams->count * sizeof(struct stream);
	transfer(pwrite(state, &head, sizeof(head), 0), sizeof(head));
	transfer(pwrite(state, streams->stream, size, stream_offset(0)), size);
}

static bool is_halted(int pid)
{
	char text[512] = "", *state;
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	file = fopen(text, "re");
	if (!file)
		return true;
	state = fgets(text, sizeof(text), file) ? strrchr(text, ')') : NULL;
	fclose(file);
	return !state || !strncasecmp(state, ") t", 3);
}

static bool is_overdue(const struct referee *referee, size_t index, int pid)
{
	struct vigil *vigil = &referee->vigils[index];
	uint64_t cpu_time = vigil->cpu_time;
	struct watch watch;
	clockid_t clock;

	transfer(pread(referee->state, &watch, sizeof(watch),
		       watch_offset(referee->streams.count, index)),
		 sizeof(watch));
	if (watch.calls != vigil->calls)
		*vigil = (struct vigil){ .calls = watch.calls };
	if (!clock_getcpuclockid(pid, &clock))
		vigil->cpu_time = clock_ns(clock);
	/*
	 * After a completion's event, a program may sleep until the next
	 * instead of polling.
	 */
	if ((watch.level == WATCH_COMPLETION ||
	     (watch.level && vigil->cpu_time != cpu_time)) &&
	    !is_halted(pid))
		vigil->waited += TICK_NS;
	return referee->patience && !vigil->told &&
	       vigil->waited > referee->patience &&
	       (vigil->waited - referee->patience) / 2 > watch.gap;
}

static void stop_polling(const struct referee *referee, size_t index, int pid)
{
	const uint8_t flags[] = { true, process_is_debugged(pid) };

	say("stopped the replay: process %d %s %.0f s with no call.", pid,
	    "has a completion queue, and has run for",
	    (double)referee->vigils[index].waited / NANO);
	say(DMA_MESSAGE " If it was not waiting for one, raise --patience.");
	referee->vigils[index].told = true;
	transfer(pwrite(referee->state, flags, sizeof(flags),
			offsetof(struct state, stopped)),
		 sizeof(flags));
	kill(pid, flags[1] ? SIGTRAP : SIGKILL);
}

/*
 * Returns true if the whole replay must end now. Under a debugger that is for
 * its user to say.
 */
bool referee_tick(struct referee *referee)
{
	size_t count = referee->streams.count;
	struct state state;

	transfer(pread(referee->state, &state, sizeof(state), 0),
		 sizeof(state));
	for (size_t i = 0; i < count; i++) {
		bool is_process = referee->streams.stream[i].first_of_process ==
				  i;
		int pid = is_process ? watch_holder(referee->state, count, i) :
				       0;

		if (pid && state.stopped && !state.debugged)
			kill(pid, SIGKILL);
		else if (pid && is_overdue(referee, i, pid))
			stop_polling(referee, i, pid);
	}
	return state.stopped && !state.debugged;
}

/*
 * What a thread would have done after an event is no debt: a program may end
 * before it comes.
 */
static bool read_debt(struct reader *reader, const struct stream *stream)
{
	bool is_main = stream->thread == stream->process;

	for (uint64_t at = stream->played; at < stream->last_ordered;) {
		at = stream_next(reader, stream, at);
		if (!at || (kind_is_event(reader->call.head.kind) && !is_main))
			break;
		if (kind_is_ordered(reader->call.head.kind))
			return true;
	}
	return false;
}

/* Did the program make every recorded call, and no other? */
bool referee_finish(struct referee *referee)
{
	size_t size = referee->streams.count * sizeof(struct stream);
	struct text lines = {}, message = {};
	struct state state;

	/* If it was stopped, this ends the processes that are left. */
	referee_tick(referee);
	transfer(pread(referee->state, &state, sizeof(state), 0),
		 sizeof(state));
	if (state.stopped)
		return false;
	transfer(pread(referee->state, referee->streams.stream, size,
		       stream_offset(0)),
		 size);
	for (size_t i = 0; i < referee->streams.count; i++) {
		if (!read_debt(referee->reader, &referee->streams.stream[i]))
			continue;
		print_text(&lines, &referee->reader->call);
		print_indented(&message, "  ", &lines);
		say("the replay diverged: %s.\nrecorded:\n%.*s",
		    "the program has ended, but the recording goes on",
		    (int)message.length - 1, message.data);
		text_free(&lines);
		text_free(&message);
		return false;
	}
	return true;
}
