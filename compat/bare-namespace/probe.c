// SPDX-License-Identifier: GPL-2.0
/* Older kernels take a symbol namespace as a bare word, and newer ones as a string. */
#define DEFAULT_SYMBOL_NAMESPACE PROBE
#include <linux/module.h>

int probe;
EXPORT_SYMBOL(probe);
