// SPDX-License-Identifier: GPL-2.0
/* Constant lengths, on either side of the member's size. */
#include "sample.h"

#define KEY_SIZE	(16)
#define RECORD_SIZE	20

struct record {
	u8 key[KEY_SIZE];
	__be16 kind;
	u32 serial;
	char label[8];
	u32 words[4];
	u8 *data;
};

void too_long(struct record *record, const struct record *other, void *buffer)
{
	memcpy(record->key, buffer, RECORD_SIZE); /* FLAGGED */
	memcpy(&record->kind, buffer, sizeof(u32)); /* FLAGGED */
	memset(&record->serial, 0, 5); /* FLAGGED */
	memcpy(record->label, other->key, sizeof(other->key)); /* FLAGGED */
	memcpy(record->key, other->label, 9); /* FLAGGED */
	memmove(record->words, buffer, sizeof(record->words) + 4); /* FLAGGED */
}

void long_enough(struct record *record, const struct record *other, void *buffer)
{
	memcpy(record->key, buffer, KEY_SIZE);
	memcpy(&record->serial, buffer, sizeof(u32));
	memset(&record->serial, 0xffU, 4);
	memcpy(record->key, other->label, sizeof(other->label));
	memcpy(record->words, buffer, 16);
	memcpy(record->data, buffer, 64);
	memcpy(&record->key[8], buffer, 8);
	memcpy(record->words, buffer, 1 * sizeof(record->words));
	strscpy(record->key, other->label, KEY_SIZE);
}
