/* SPDX-License-Identifier: GPL-2.0 */
/* A program's memory in an array, so that any pointer at all can be tried. */
#ifndef RIG_H
#define RIG_H

#include "compare.h"
#include "preload/preload.h"
#include "print.h"

#define RIG_BASE 0x10000
#define RIG_SIZE 16384

extern uint8_t rig_memory[RIG_SIZE];

void *rig_at(uint64_t address, size_t size);
int rig_file(const void *bytes, size_t size);
void rig_print(const struct call *call);

#endif
