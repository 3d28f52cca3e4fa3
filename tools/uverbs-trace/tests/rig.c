// SPDX-License-Identifier: GPL-2.0
/* What capture.c needs from the rest of the library. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "rig.h"

uint8_t rig_memory[RIG_SIZE];

void *rig_at(uint64_t address, size_t size)
{
	uint64_t offset = address - RIG_BASE;

	return offset < RIG_SIZE && size <= RIG_SIZE - offset ?
		       rig_memory + offset :
		       NULL;
}

int rig_file(const void *bytes, size_t size)
{
	int fd = memfd_create("recording", 0);

	if (fd < 0 || !write_all(fd, bytes, size))
		abort();
	return fd;
}

/*
 * Every form of output. JSON must be one line, and no form may hold a
 * terminal's escape.
 */
void rig_print(const struct call *call)
{
	struct text out = {};

	print_json(&out, call);
	if (strchr(out.data, '\n') != out.data + out.length - 1)
		abort();
	print_text(&out, call);
	print_request(&out, call);
	if (strlen(out.data) != out.length || strchr(out.data, '\033'))
		abort();
	text_free(&out);
}

bool memory_read(void *to, uint64_t address, size_t size)
{
	return !size || (rig_at(address, size) &&
			 memcpy(to, rig_at(address, size), size));
}

bool memory_write(uint64_t address, const void *from, size_t size)
{
	return !size || (rig_at(address, size) &&
			 memcpy(rig_at(address, size), from, size));
}

uint8_t *memory_copy(uint64_t address, size_t size)
{
	uint8_t *copy = !size || rig_at(address, size) ?
				heap_resize(NULL, size) :
				NULL;

	if (copy)
		memory_read(copy, address, size);
	return copy;
}

struct channel *channel_of(int __attribute__((unused)) fd)
{
	return NULL;
}

struct channel *channel_adopt(int __attribute__((unused)) fd)
{
	return NULL;
}

struct channel *channel_add(int __attribute__((unused)) fd,
			    enum channel_kind __attribute__((unused)) kind)
{
	static struct channel channel;

	return &channel;
}

int channel_make_queue(enum channel_kind __attribute__((unused)) kind,
		       int __attribute__((unused)) flags)
{
	return 77;
}

uint64_t player_address(uint64_t recorded)
{
	return recorded;
}

void player_refuse(struct call *live __attribute__((unused)),
		   const char *why __attribute__((unused)))
{
	abort();
}
