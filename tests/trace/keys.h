/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ways in which DevX carries a key, for keys.c and for fake-driver.c. Each
 * way has a key of its own: "S3cr", then its number in four digits, repeated.
 */
#include <stdio.h>

#include "fake.h"

#define OTHER MLX5_IB_METHOD_DEVX_OTHER
#define OF_OBJECT(method) (MLX5_IB_METHOD_DEVX_OBJ_##method | ON_OBJECT)
#define ON_OBJECT 0x10000
#define CREATE OF_OBJECT(CREATE)
#define MODIFY OF_OBJECT(MODIFY)
#define QUERY OF_OBJECT(QUERY)
#define ASYNC OF_OBJECT(ASYNC_QUERY)

#define COMMAND_SIZE 288
/* Where the answer to a query says whether a key is ready. */
#define STATE 24

enum side { IN, OUT };

/* The command's uid is one more than the place in this list. */
static const struct way {
	uint32_t method;
	uint16_t opcode;
	/* The type of a general object, or a register. */
	uint16_t type;
	enum side side;
	uint16_t offset, size;
	uint8_t flags;
} ways[] = {
	{ CREATE, 0xa00, 0x0c, IN, 80, 128, 0 }, /* DEK: TLS, IPsec, XTS */
	{ MODIFY, 0xa01, 0x0c, IN, 208, 80, 0 }, /* A wrapped DEK */
	{ QUERY, 0xa02, 0x0c, OUT, 80, 208, 0 },
	{ CREATE, 0xa00, 0x13, IN, 16, 272, 0 }, /* IPsec */
	{ MODIFY, 0xa01, 0x13, IN, 16, 272, 0 },
	{ QUERY, 0xa02, 0x13, OUT, 32, 256, 0 },
	{ CREATE, 0xa00, 0x27, IN, 16, 272, 0 }, /* MACsec */
	{ QUERY, 0xa02, 0x27, OUT, 32, 256, 0 },
	{ CREATE, 0xa00, 0x1d, IN, 80, 32, 0 }, /* Import KEK */
	{ CREATE, 0xa00, 0x1e, IN, 80, 48, 0 }, /* Credential */
	{ CREATE, 0xa00, 0x1f, IN, 80, 48, 0 }, /* Login */
	{ QUERY, 0xa02, 0x1f, OUT, 32, 256, 0 },
	{ CREATE, 0xa00, 0x47, OUT, 80, 128, 0 }, /* Internal KEK */
	{ CREATE, 0xa00, 0x7abc, IN, 16, 272, 0 }, /* A type of the future */
	{ CREATE, 0xa00, 0x41, IN, 32, 32, 0x80 }, /* An alias of an RTC */
	{ OTHER, 0xb16, 0, IN, 32, 32, 0 }, /* ALLOW_OTHER_VHCA_ACCESS */
	{ OTHER, 0xb10, 0, OUT, 32, 256, 0 }, /* PSP_GEN_SPI */
	{ OTHER, 0xb17, 0, IN, 16, 272, 0 }, /* GENERATE_WQE */
	{ OTHER, 0x50d, 0, IN, 40, 8, 0 }, /* The M_Key of MAD_IFC */
	{ OTHER, 0x805, 0xc003, IN, 16, 272, 0 }, /* CRYPTO_COMMISSIONING */
	{ OTHER, 0xcde, 0, IN, 8, 280, 0 }, /* An opcode of the future */
	{ OTHER, 0xcde, 0, OUT, 32, 256, 0 },
	{ CREATE, 0x500, 0, IN, 224, 8, 0 }, /* The DC key of a QP */
	{ MODIFY, 0x503, 0, IN, 224, 8, 0 },
	{ QUERY, 0x50b, 0, OUT, 224, 8, 0 },
	{ CREATE, 0x710, 0, IN, 48, 8, 0 }, /* That of a DCT */
	{ QUERY, 0x713, 0, OUT, 48, 8, 0 },
	{ CREATE, 0x900, 0, IN, 72, 40, 0 }, /* The hash key of a TIR */
	{ ASYNC, 0xa02, 0x0c, OUT, 80, 208, 0 },
	{ ASYNC, 0x713, 0, OUT, 48, 8, 0 },
	/* The rest hold no key, and must be kept. */
	{ CREATE, 0xa00, 0x24, IN, 16, 0, 0 },
	{ QUERY, 0x93b, 0, OUT, 16, 0, 0 },
	{ OTHER, 0x805, 0x9055, OUT, 16, 0, 0 },
};

static inline void put_key(void *place, size_t size, int number)
{
	char key[16];

	snprintf(key, sizeof(key), "S3cr%04d", number);
	for (size_t i = 0; i < size; i++)
		((char *)place)[i] = key[i % 8];
}
