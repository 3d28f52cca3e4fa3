/* SPDX-License-Identifier: GPL-2.0 */
/* Taking out of a call what must not leave the program. */
#ifndef REDACT_H
#define REDACT_H

#include "call.h"

/* redact.c. The call must own its bytes. */
void call_trim(struct call *call);
void call_blank(struct call *call);
bool call_asks_secret_later(const struct call *call);
void answer_blank(struct call *event);

/* netlink.c */
void netlink_blank(struct call *call, int protocol);

#endif
