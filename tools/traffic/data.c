// SPDX-License-Identifier: GPL-2.0
/* Data in which a lost, stale or misplaced part shows. */
#include "traffic.h"

void tr_data_fill(uint8_t *data, size_t size, uint32_t seed)
{
	uint32_t state = seed;

	for (size_t i = 0; i < size; i++) {
		state = state * 1664525 + 1013904223;
		data[i] = (uint8_t)(state >> 24);
	}
}

void tr_data_compare(const uint8_t *got, const uint8_t *sent, size_t size,
		     const char *what)
{
	for (size_t i = 0; i < size; i++)
		if (got[i] != sent[i])
			tr_end(TR_FAILED,
			       "the data of %s is corrupted: byte %zu is %#x, not %#x",
			       what, i, got[i], sent[i]);
}
