// SPDX-License-Identifier: GPL-2.0
/*
 * An input is read as a recording if it starts like one. Any other is a
 * program's memory, and is captured.
 */
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "redact.h"
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void compare_both_ways(const struct call *a, const struct call *b)
{
	for (int replay = 0; replay < 2; replay++) {
		struct comparison comparison = { .is_replay = replay };

		compare_calls(&comparison, a, b);
		comparison_free(&comparison);
	}
}

/* The other reader trails by one record. */
static bool visit(struct reader *reader, uint64_t offset, void *context)
{
	struct reader *other = context;

	rig_print(&reader->call);
	if (other->call.head.kind)
		compare_both_ways(&other->call, &reader->call);
	return reader_read(other, offset);
}

static void fuzz_reader(const uint8_t *data, size_t size)
{
	int fd = rig_file(data, size), out = rig_file("", 0);
	struct reader *a = reader_new(fd), *b = reader_new(fd);
	static const struct call end = { .head = { .kind = KIND_END } };
	struct text record = {};

	/* No mutation would get past a checksum. */
	a->checked = true;
	b->checked = true;
	reader_walk(a, visit, b);
	reader_free(a);
	reader_free(b);

	/*
	 * Leave what can be read, with an end mark, so that diff gets to see
	 * it.
	 */
	a = reader_new(fd);
	a->checked = true;
	reader_mend(a);
	reader_free(a);
	call_encode(&end, &record);
	lseek(fd, 0, SEEK_END);
	write_all(fd, record.data, record.length);
	text_free(&record);
	a = reader_new(fd);
	b = reader_new(fd);
	a->checked = true;
	b->checked = true;
	diff_recordings(a, b, out);
	reader_free(b);
	reader_free(a);
	close(fd);
	close(out);
}

static struct call *capture(const uint8_t *data, size_t size, bool is_write)
{
	struct ib_uverbs_ioctl_hdr header;

	memset(rig_memory, 0, RIG_SIZE);
	memcpy(rig_memory, data, min64(size, RIG_SIZE));
	/*
	 * Make most words small numbers or good pointers, as a real call's are.
	 */
	for (size_t at = 0; at < min64(size, RIG_SIZE); at += 8) {
		uint64_t word = load(rig_memory + at, 8);

		if (word >> 62 == 3)
			word = RIG_BASE + word % RIG_SIZE;
		memcpy(rig_memory + at, &word, 8);
	}
	if (is_write)
		return capture_write(RIG_BASE, size, size / 2 % 16);
	memcpy(&header, rig_memory, sizeof(header));
	header.num_attrs %= 300;
	header.object_id &= 0x101f;
	header.method_id &= 0x100f;
	header.length = sizeof(header) +
			header.num_attrs * sizeof(header.attrs[0]);
	header.driver_id %= 2;
	memcpy(rig_memory, &header, sizeof(header));
	return capture_ioctl(RIG_BASE);
}

/*
 * Whatever is captured must be read back, and must match the same request made
 * again.
 */
static void fuzz_capture(const uint8_t *data, size_t size, bool is_write)
{
	struct call *call = capture(data, size, is_write), *again;
	struct comparison comparison = { .is_replay = true };
	static struct call decoded;
	struct text record = {};

	outputs_mark(call, RIG_BASE);
	call_asks_secret_later(call);
	for (size_t at = 0; at < min64(size, RIG_SIZE); at += 1 + size % 61)
		rig_memory[at] ^= 2;
	call->head.error = size % 3 ? 0 : 22;
	capture_results(call, RIG_BASE);
	call_trim(call);
	call_blank(call);
	call_encode(call, &record);
	if (call_decode(&decoded, (uint8_t *)record.data, record.length))
		abort();
	rig_print(&decoded);

	again = capture(data, size, is_write);
	rig_print(again);
	if (!compare_calls(&comparison, &decoded, again))
		abort();
	restore_results(&decoded, again, RIG_BASE);
	comparison_free(&comparison);
	text_free(&record);
	call_free(call);
	call_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size >= 2 && !memcmp(data, FORMAT_MAGIC, 2))
		fuzz_reader(data, size);
	else
		fuzz_capture(data, size, size % 2);
	return 0;
}
