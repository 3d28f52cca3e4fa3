/* SPDX-License-Identifier: GPL-2.0 */
/* What the lab links the drivers to, for each name in the file "napi". */
#ifndef POLL_HOLD_H
#define POLL_HOLD_H

#include <linux/netdevice.h>

bool lab_napi_complete_done(struct napi_struct *napi, int work_done);
void lab_napi_disable(struct napi_struct *napi);
void lab_napi_disable_locked(struct napi_struct *napi);

#endif
