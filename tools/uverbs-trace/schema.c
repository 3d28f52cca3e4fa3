// SPDX-License-Identifier: GPL-2.0
/* Look-ups in the generated table. */
#include <rdma/ib_user_ioctl_verbs.h>
#include <stdlib.h>
#include <string.h>

#include "schema.h"

struct object {
	uint16_t driver, object;
	const char *name;
};

struct method {
	uint16_t driver, object, method;
	const char *name;
};

struct private_data {
	uint16_t driver;
	const char *verb;
	const struct layout *request, *response;
};

#define LAYOUT(tag, bytes, ...)                                               \
	static const struct field fields_##tag[] = { __VA_ARGS__ };           \
	static const struct layout layout_##tag = { bytes,                    \
						    ARRAY_SIZE(fields_##tag), \
						    fields_##tag }

#include "table.inc"

/*
 * Drivers share one range of numbers, so only the core's rows are for all of
 * them.
 */
static bool serves(uint16_t row, uint64_t driver)
{
	return row == RDMA_DRIVER_UNKNOWN || row == driver;
}

const char *schema_object(uint64_t driver, uint64_t object)
{
	for (const struct object *row = objects;
	     row < objects + ARRAY_SIZE(objects); row++)
		if (row->object == object && serves(row->driver, driver))
			return row->name;
	return NULL;
}

const char *schema_method(uint64_t driver, uint64_t object, uint64_t method)
{
	for (const struct method *row = methods;
	     row < methods + ARRAY_SIZE(methods); row++)
		if (row->object == object && row->method == method &&
		    serves(row->driver, driver))
			return row->name;
	return NULL;
}

static uint64_t attribute_key(const struct attribute *row)
{
	return (uint64_t)row->driver << 48 | (uint64_t)row->object << 32 |
	       (uint64_t)row->method << 16 | row->id;
}

static int attribute_order(const void *a, const void *b)
{
	return (attribute_key(a) > attribute_key(b)) -
	       (attribute_key(a) < attribute_key(b));
}

const struct attribute *schema_attribute(uint64_t driver, uint64_t object,
					 uint64_t method, uint16_t id)
{
	struct attribute key = { .object = object, .method = method, .id = id };
	const struct attribute *row;

	row = bsearch(&key, attributes, ARRAY_SIZE(attributes), sizeof(key),
		      attribute_order);
	if (row || driver > UINT16_MAX)
		return row;
	key.driver = driver;
	return bsearch(&key, attributes, ARRAY_SIZE(attributes), sizeof(key),
		       attribute_order);
}

const struct command *schema_command(uint64_t number)
{
	for (const struct command *row = commands;
	     row < commands + ARRAY_SIZE(commands); row++)
		if (row->number == number)
			return row;
	return NULL;
}

const struct layout *schema_private(uint64_t driver, const char *verb,
				    bool response)
{
	for (const struct private_data *row = privates;
	     row < privates + ARRAY_SIZE(privates); row++)
		if (row->driver == driver && !strcmp(row->verb, verb))
			return response ? row->response : row->request;
	return NULL;
}

/* The events of DevX are all longer than the core's two. */
const struct layout *schema_event(size_t size)
{
	static const struct field fields[] = { { 0, 8, ROLE_ADDRESS, "cookie",
						 false } };
	static const struct layout devx = { 8, ARRAY_SIZE(fields), fields };

	if (size == layout_ib_uverbs_comp_event_desc.size)
		return &layout_ib_uverbs_comp_event_desc;
	return size == layout_ib_uverbs_async_event_desc.size ?
		       &layout_ib_uverbs_async_event_desc :
		       &devx;
}

const char *schema_opcode(uint16_t opcode)
{
	for (const struct name *row = opcodes;
	     row < opcodes + ARRAY_SIZE(opcodes); row++)
		if (row->value == opcode)
			return row->name;
	return NULL;
}

/* The list ends with opcode 0. */
const struct secret *schema_secrets(void)
{
	return secrets;
}

const char *schema_name(const struct name *names, uint64_t value)
{
	for (; names && names->name; names++)
		if (names->value == value)
			return names->name;
	return NULL;
}
