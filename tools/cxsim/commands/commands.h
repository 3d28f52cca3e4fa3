/* SPDX-License-Identifier: GPL-2.0 */
/* The firmware: its command queue, and the commands that are about no object. */
#ifndef CX_COMMANDS_H
#define CX_COMMANDS_H

#include "ethernet/ethernet.h"

enum { CX_MAX_COMMAND = 8 << 20 };

/* cmdq.c, cmd.c */
void cx_cmdq_ring(struct cx_function *fn, u32 slots);
bool cx_cmdq_tick(struct cx_function *fn);
void cx_command_run(struct cx_function *fn, const u8 *in, size_t inlen, u8 *out, size_t outlen);
u32 cx_command_opcode(const char *name);
const char *cx_command_name(size_t index);

/* hca.c, caps.c */
void cx_caps_general(const struct cx_function *fn, u8 *caps);
int cx_cmd_enable_hca(struct cx_command *cmd);
int cx_cmd_disable_hca(struct cx_command *cmd);
int cx_cmd_init_hca(struct cx_command *cmd);
int cx_cmd_teardown_hca(struct cx_command *cmd);
int cx_cmd_query_issi(struct cx_command *cmd);
int cx_cmd_set_issi(struct cx_command *cmd);
int cx_cmd_query_pages(struct cx_command *cmd);
int cx_cmd_manage_pages(struct cx_command *cmd);
int cx_cmd_query_hca_cap(struct cx_command *cmd);
int cx_cmd_set_hca_cap(struct cx_command *cmd);
int cx_cmd_query_adapter(struct cx_command *cmd);
int cx_cmd_query_special_contexts(struct cx_command *cmd);
int cx_cmd_nop(struct cx_command *cmd);

/* port.c, register.c */
int cx_cmd_query_vport_context(struct cx_command *cmd);
int cx_cmd_modify_vport_context(struct cx_command *cmd);
int cx_cmd_query_vport_gid(struct cx_command *cmd);
int cx_cmd_query_vport_pkey(struct cx_command *cmd);
int cx_cmd_query_vport_counter(struct cx_command *cmd);
int cx_cmd_access_reg(struct cx_command *cmd);

#endif
