/* SPDX-License-Identifier: GPL-2.0 */
/* What the command says on standard error. */
#ifndef MESSAGE_H
#define MESSAGE_H

#include "reader.h"

FORMAT(1) void say(const char *format, ...);
FORMAT(2) _Noreturn void die(int status, const char *format, ...);
struct reader *recording_open(const char *path);

#endif
