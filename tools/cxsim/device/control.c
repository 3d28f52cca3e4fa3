// SPDX-License-Identifier: GPL-2.0
/* The control language: fault switches, the trace and the counters. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "device.h"

#define CX_BLANKS	" \t\r\n"

enum cx_key {
	CX_KEY_PORT, CX_KEY_SKIP, CX_KEY_COUNT, CX_KEY_STATUS, CX_KEY_MS, CX_KEY_COMMAND, CX_KEY_EVENT,
	CX_KEY_NUMBER, CX_KEY_QP1
};

static const struct {
	const char *name;
	u32 least, most, otherwise;
} cx_keys[] = {
	[CX_KEY_PORT]		= { "port", 0, CX_MAX_PORTS - 1, CX_MAX_PORTS },
	[CX_KEY_SKIP]		= { "skip", 0, UINT32_MAX, 0 },
	[CX_KEY_COUNT]		= { "count", 1, UINT32_MAX, 1 },
	[CX_KEY_STATUS]		= { "status", 1, 0xff, CX_INTERNAL },
	[CX_KEY_MS]		= { "ms", 1, 3600000, 1000 },
	[CX_KEY_COMMAND]	= { "command", 1, 0xffff, 0 },
	[CX_KEY_EVENT]		= { "event", 0, 1, 0 },
	[CX_KEY_QP1]		= { "qp1", 0, 1, 1 },
	[CX_KEY_NUMBER]		= { "number", 0, BIT(CX_LOG_MAX_OBJECTS) - 1, 0 },
};

#define CX_COUNTED_KEYS	(BIT(CX_KEY_PORT) | BIT(CX_KEY_SKIP) | BIT(CX_KEY_COUNT))
#define CX_COMMAND_KEYS	(CX_COUNTED_KEYS | BIT(CX_KEY_COMMAND))

enum cx_verb {
	CX_FAIL, CX_DELAY, CX_WITHHOLD, CX_STALL_QUEUE, CX_VANISH, CX_FORCED_TEARDOWN, CX_NEXT_QP,
	CX_FAIL_SEND, CX_FAIL_RECEIVE, CX_LINK_DOWN, CX_CLEAR, CX_TRACE, CX_NO_TRACE, CX_STATS, CX_CENSUS
};

static const struct {
	const char *name;
	unsigned long keys;
} cx_verbs[] = {
	[CX_FAIL]	= { "fail-command", CX_COMMAND_KEYS | BIT(CX_KEY_STATUS) },
	[CX_DELAY]	= { "delay-command", CX_COMMAND_KEYS | BIT(CX_KEY_MS) },
	[CX_WITHHOLD]	= { "withhold-completions", BIT(CX_KEY_PORT) | BIT(CX_KEY_QP1) },
	[CX_STALL_QUEUE] = { "stall-queue", BIT(CX_KEY_PORT) },
	[CX_VANISH]	= { "vanish", BIT(CX_KEY_PORT) },
	[CX_FORCED_TEARDOWN] = { "forced-teardown", BIT(CX_KEY_PORT) | BIT(CX_KEY_EVENT) },
	[CX_NEXT_QP]	= { "next-qp", BIT(CX_KEY_PORT) | BIT(CX_KEY_NUMBER) },
	[CX_FAIL_SEND]	= { "fail-send", CX_COUNTED_KEYS },
	[CX_FAIL_RECEIVE] = { "fail-receive", CX_COUNTED_KEYS },
	[CX_LINK_DOWN]	= { "link-down", BIT(CX_KEY_PORT) },
	[CX_CLEAR]	= { "clear", BIT(CX_KEY_PORT) },
	[CX_TRACE]	= { "trace", 0 },
	[CX_NO_TRACE]	= { "no-trace", 0 },
	[CX_STATS]	= { "stats", 0 },
	[CX_CENSUS]	= { "census", 0 },
};

static const char * const cx_counter_names[CX_COUNTERS] = {
	[CX_N_COMMANDS]			= "commands",
	[CX_N_DESCRIPTORS]		= "descriptors",
	[CX_N_REFUSED]			= "refused",
	[CX_N_LEAKED]			= "leaked",
	[CX_N_INJECTED]			= "injected",
	[CX_N_DROPPED]			= "dropped",
	[CX_N_RNR_WAITS]		= "rnr-waits",
	[CX_N_FLUSHED]			= "flushed",
	[CX_N_UMRS]			= "umrs",
	[CX_N_CHECKSUMS]		= "checksums",
	[CX_N_LSO]			= "lso",
	[CX_N_LSO_SPLIT]		= "lso-split",
	[CX_N_EMPTY_WRITES]		= "empty-writes",
	[CX_N_EMPTY_WRITES_ADDRESSED]	= "empty-writes-addressed",
	[CX_N_NOPS]			= "nops",
	[CX_N_FRAMES]			= "frames",
	[CX_N_MULTI_SENDS]		= "multi-sends",
	[CX_N_STRIDING]			= "striding",
	[CX_N_FILLERS]			= "fillers",
	[CX_N_NO_BUFFER]		= "no-buffer",
	[CX_N_RULE_DROPS]		= "rule-drops",
	[CX_N_STRAY_DMA]		= "stray-dma",
	[CX_N_UNDERLAY_SENDS]		= "underlay-sends",
	[CX_N_STALLS_RESET]		= "stalls-reset",
};

struct cx_reply {
	char *text;
	size_t size;
};

/* Add to the reply. Returns false, for the callers that report an error. */
static CX_PRINTF(2) bool cx_reply(struct cx_reply *reply, const char *format, ...)
{
	size_t used = strlen(reply->text);
	va_list args;

	va_start(args, format);
	vsnprintf(reply->text + used, reply->size - used, format, args);
	va_end(args);
	return false;
}

static bool cx_value_parse(size_t key, const char *text, u32 *value, struct cx_reply *reply)
{
	unsigned long long number;
	char *end;

	if (key == CX_KEY_COMMAND) {
		*value = cx_command_opcode(text);
		return *value ||
		       cx_reply(reply, "error: no command '%s'; use a name from the trace", text);
	}
	errno = 0;
	number = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
	if (errno || *text < '0' || *text > '9' || *end || number < cx_keys[key].least ||
	    number > cx_keys[key].most)
		return cx_reply(reply, "error: %s takes a number from %u to %u, not '%s'",
				cx_keys[key].name, cx_keys[key].least, cx_keys[key].most, text);
	*value = (u32)number;
	return true;
}

static bool cx_argument_parse(size_t verb, char *word, u32 *value, struct cx_reply *reply)
{
	char *equals = strchr(word, '=');

	for (size_t key = 0; equals && key < CX_COUNT(cx_keys); key++)
		if ((cx_verbs[verb].keys & BIT(key)) &&
		    strlen(cx_keys[key].name) == (size_t)(equals - word) &&
		    !strncmp(word, cx_keys[key].name, (size_t)(equals - word)))
			return cx_value_parse(key, equals + 1, &value[key], reply);

	cx_reply(reply, "error: %s does not take '%s'; it takes:", cx_verbs[verb].name, word);
	for (size_t key = 0; key < CX_COUNT(cx_keys); key++)
		if (cx_verbs[verb].keys & BIT(key))
			cx_reply(reply, " %s=", cx_keys[key].name);
	return cx_reply(reply, "%s", cx_verbs[verb].keys ? "" : " nothing");
}

static void cx_switch_apply(struct cx_function *fn, size_t verb, const u32 *value)
{
	struct cx_command_fault fault = {
		value[CX_KEY_COMMAND], value[CX_KEY_SKIP], value[CX_KEY_COUNT],
		value[verb == CX_FAIL ? CX_KEY_STATUS : CX_KEY_MS]
	};

	switch (verb) {
	case CX_FAIL:
		fn->adapter->faults.fail = fault;
		break;
	case CX_DELAY:
		fn->adapter->faults.delay = fault;
		break;
	case CX_WITHHOLD:
		fn->adapter->faults.withhold = true;
		fn->adapter->faults.spare_qp1 = !value[CX_KEY_QP1];
		break;
	case CX_STALL_QUEUE:
		fn->adapter->faults.stall_next = true;
		break;
	case CX_VANISH:
		fn->adapter->faults.vanished = true;
		break;
	case CX_FORCED_TEARDOWN:
		fn->adapter->faults.forced_teardown = true;
		fn->adapter->faults.teardown_event = value[CX_KEY_EVENT];
		break;
	case CX_NEXT_QP:
		fn->adapter->faults.next_qp_given = true;
		fn->adapter->faults.next_qp = value[CX_KEY_NUMBER];
		break;
	case CX_FAIL_SEND:
		fn->adapter->faults.send = fault;
		break;
	case CX_FAIL_RECEIVE:
		fn->adapter->faults.receive = fault;
		break;
	case CX_LINK_DOWN:
		fn->port->unplugged = true;
		break;
	default:
		fn->adapter->faults = (struct cx_faults){};
		fn->port->unplugged = false;
	}
}

/* The process's own memory. The guest's, which it maps, counts as shared instead. */
static unsigned long cx_resident_kib(void)
{
	FILE *status = fopen("/proc/self/status", "re");
	unsigned long kib = 0;
	char line[256];

	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, "RssAnon:", 8) || !strncmp(line, "RssFile:", 8))
			kib += strtoul(line + 8, NULL, 10);
	fclose(status);
	return kib;
}

static void cx_stats_write(struct cx_fabric *fabric, struct cx_reply *reply)
{
	u32 objects = 0;

	for (size_t i = 0; i < CX_COUNTERS; i++)
		cx_reply(reply, " %s=%llu", cx_counter_names[i], fabric->counter[i]);
	for (u32 i = 0; i < CX_MAX_PORTS; i++)
		for (int type = 0; type < CX_TYPES; type++)
			for (u32 id = 0; cx_object_next(fabric->port[i].function, type, &id);)
				objects++;
	cx_reply(reply, " objects=%u memory-kib=%lu", objects, cx_resident_kib());
}

static void cx_census_write(struct cx_model *model, struct cx_reply *reply)
{
	for (size_t i = 0; cx_handler_at(i); i++) {
		u32 runs = 0;

		for (u32 port = 0; port < CX_MAX_PORTS; port++) {
			runs += model->adapter[port].commands[i];
			model->adapter[port].commands[i] = 0;
		}
		if (runs)
			cx_reply(reply, " %s=%u", cx_handler_at(i)->name, runs);
	}
}

static size_t cx_verb_find(const char *word, struct cx_reply *reply)
{
	size_t verb;

	for (verb = 0; verb < CX_COUNT(cx_verbs); verb++)
		if (!strcmp(word, cx_verbs[verb].name))
			return verb;
	cx_reply(reply, "error: no switch '%s'; there are:", word);
	for (verb = 0; verb < CX_COUNT(cx_verbs); verb++)
		cx_reply(reply, " %s", cx_verbs[verb].name);
	return verb;
}

/* Run one line. The reply starts with "ok" or "error:"; an error changes nothing. */
bool cx_control_run(struct cx_model *model, const char *line, char *text, size_t size)
{
	struct cx_fabric *fabric = &model->fabric;
	struct cx_reply reply = { text, size };
	u32 value[CX_COUNT(cx_keys)];
	char copy[256], *word, *rest;
	size_t verb;

	text[0] = '\0';
	if (strlen(line) >= sizeof(copy))
		return cx_reply(&reply, "error: a line may have %zu bytes", sizeof(copy) - 1);
	snprintf(copy, sizeof(copy), "%s", line);
	word = strtok_r(copy, CX_BLANKS, &rest);
	verb = cx_verb_find(word ? word : "", &reply);
	if (verb == CX_COUNT(cx_verbs))
		return false;

	if (verb >= CX_FAIL_SEND && verb <= CX_LINK_DOWN && !fabric->ethernet)
		return cx_reply(&reply, "error: %s is only for Ethernet ports; give --link eth", word);

	for (size_t key = 0; key < CX_COUNT(cx_keys); key++)
		value[key] = cx_keys[key].otherwise;
	while ((word = strtok_r(NULL, CX_BLANKS, &rest)))
		if (!cx_argument_parse(verb, word, value, &reply))
			return false;

	cx_reply(&reply, "ok");
	if (verb == CX_STATS)
		cx_stats_write(fabric, &reply);
	else if (verb == CX_CENSUS)
		cx_census_write(model, &reply);
	else if (verb == CX_TRACE || verb == CX_NO_TRACE)
		fabric->trace = verb == CX_TRACE;
	for (u32 i = 0; cx_verbs[verb].keys && i < CX_MAX_PORTS; i++)
		if (value[CX_KEY_PORT] == i || value[CX_KEY_PORT] == CX_MAX_PORTS)
			cx_switch_apply(fabric->port[i].function, verb, value);
	cx_link_update(fabric);
	return true;
}
