/* SPDX-License-Identifier: GPL-2.0 */
/* The adapters as a whole: what a guest reads and writes, their resets and their controls. */
#ifndef CX_DEVICE_H
#define CX_DEVICE_H

#include "commands/commands.h"

struct cx_model {
	struct cx_fabric fabric;
	struct cx_adapter adapter[CX_MAX_PORTS];
};

/* model.c */
struct cx_model *cx_model_create(FILE *log);
void cx_model_destroy(struct cx_model *model);
bool cx_model_tick(struct cx_model *model);
u64 cx_model_announce(struct cx_model *model);
void cx_model_configure(struct cx_model *model, bool ethernet, struct cx_options options);
void cx_function_reset(struct cx_function *fn);

/* config.c, bar.c */
void cx_config_reset(struct cx_function *fn);
bool cx_config_access(struct cx_function *fn, u64 offset, u8 *data, u32 size, bool write);
bool cx_bar_access(struct cx_function *fn, u64 offset, u8 *data, u32 size, bool write);

/* control.c */
bool cx_control_run(struct cx_model *model, const char *line, char *reply, size_t size);

#endif
