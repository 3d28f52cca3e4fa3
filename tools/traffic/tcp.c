// SPDX-License-Identifier: GPL-2.0
/* Large TCP sends, which the card segments, to a peer that sends them back. */
#include "traffic.h"

enum { TR_BLOCKS = 16, TR_BLOCK = 1 << 20 };

static uint8_t sent[TR_BLOCK], received[TR_BLOCK];

void tr_tcp_check(int stream)
{
	for (uint32_t block = 0; block < TR_BLOCKS; block++) {
		tr_data_fill(sent, TR_BLOCK, block);
		tr_stream_write(stream, sent, TR_BLOCK);
		tr_stream_read(stream, received, TR_BLOCK);
		tr_data_compare(received, sent, TR_BLOCK, "a TCP transfer");
	}
	tr_end(TR_PASSED, "%d sends of 1 MiB came back intact", TR_BLOCKS);
}

void tr_tcp_answer(int stream)
{
	for (uint32_t block = 0; block < TR_BLOCKS; block++) {
		tr_stream_read(stream, received, TR_BLOCK);
		tr_stream_write(stream, received, TR_BLOCK);
	}
	tr_end(TR_PASSED, "answered a check of TCP");
}
