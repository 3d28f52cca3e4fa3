// SPDX-License-Identifier: GPL-2.0
/* The VFIO core gave a device's driver data back to the driver, with its power and error callbacks. */
#include <linux/vfio_pci_core.h>

#ifndef VFIO_PCI_CORE_DEFINE_CALLBACKS
#error the core still owns the driver data
#endif
