/* SPDX-License-Identifier: GPL-2.0 */
/* A call as text or as JSON. */
#ifndef PRINT_H
#define PRINT_H

#include "schema.h"

/* One fact of a call's first line. It has a name if the table knows one. */
struct fact {
	const char *key;
	const char *name;
	uint64_t number;
	bool is_enum;
};

#define MAX_FACTS 5

size_t call_facts(const struct call *call, struct fact *facts);
const char *kind_name(enum kind kind);
const char *direction_name(enum direction direction);

void print_errno(struct text *out, int error);
void print_field(struct text *out, const struct view *view,
		 const struct field *field, const uint8_t *bytes);
void print_request(struct text *out, const struct call *call);
void print_text(struct text *out, const struct call *call);
void print_json(struct text *out, const struct call *call);
void print_indented(struct text *out, const char *prefix,
		    const struct text *lines);

#endif
