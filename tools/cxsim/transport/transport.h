/* SPDX-License-Identifier: GPL-2.0 */
/* The way from QEMU to a function. */
#ifndef CX_TRANSPORT_H
#define CX_TRANSPORT_H

#include "device/device.h"

/* One function's connection to QEMU. */
struct cx_link {
	struct cx_function *fn;
	int socket;
	int vector[CX_VECTORS];
};

void cx_link_open(struct cx_link *link, struct cx_function *fn, int socket);
bool cx_link_serve(struct cx_link *link);
void cx_link_close(struct cx_link *link);

#endif
