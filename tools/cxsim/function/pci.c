// SPDX-License-Identifier: GPL-2.0
/* The PCI function: configuration space and the registers in BAR0. */
#include <linux/pci_regs.h>

#include "cxsim.h"

enum {
	CX_VENDOR_ID	= 0x15b3,
	/* A ConnectX-5 virtual function: the driver asks less of one. */
	CX_DEVICE_ID	= 0x1018,
	CX_CLASS_IB	= 0x0207,
	CX_CLASS_ETH	= 0x0200,
	CX_CAP_EXPRESS	= 0x60,
	CX_CAP_MSIX	= 0x9c,

	/* 32 slots of 64 bytes, as two logarithms. */
	CX_CMDQ_SHAPE	= 0x56,
	CX_NIC_DISABLED	= 1 << 8,
	CX_CMDIF_REV	= 5,
};

static void cx_config_set(struct cx_function *fn, u32 offset, u32 size, u32 value)
{
	for (u32 i = 0; i < size; i++)
		fn->config[offset + i] = (u8)(value >> 8 * i);
}

void cx_config_reset(struct cx_function *fn)
{
	memset(fn->config, 0, sizeof(fn->config));
	cx_config_set(fn, PCI_VENDOR_ID, 2, CX_VENDOR_ID);
	cx_config_set(fn, PCI_DEVICE_ID, 2, CX_DEVICE_ID);
	cx_config_set(fn, PCI_STATUS, 2, PCI_STATUS_CAP_LIST);
	cx_config_set(fn, PCI_CLASS_DEVICE, 2, cx_is_ethernet(fn) ? CX_CLASS_ETH : CX_CLASS_IB);
	cx_config_set(fn, PCI_BASE_ADDRESS_0, 4,
		      PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH);
	cx_config_set(fn, PCI_SUBSYSTEM_VENDOR_ID, 2, CX_VENDOR_ID);
	cx_config_set(fn, PCI_CAPABILITY_LIST, 1, CX_CAP_EXPRESS);

	cx_config_set(fn, CX_CAP_EXPRESS, 2, PCI_CAP_ID_EXP | CX_CAP_MSIX << 8);
	cx_config_set(fn, CX_CAP_EXPRESS + PCI_EXP_FLAGS, 2, 2 | PCI_EXP_TYPE_ENDPOINT << 4);
	cx_config_set(fn, CX_CAP_EXPRESS + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_FLR);

	cx_config_set(fn, CX_CAP_MSIX, 2, PCI_CAP_ID_MSIX);
	cx_config_set(fn, CX_CAP_MSIX + PCI_MSIX_FLAGS, 2, CX_VECTORS - 1);
	cx_config_set(fn, CX_CAP_MSIX + PCI_MSIX_TABLE, 4, CX_MSIX_TABLE);
	cx_config_set(fn, CX_CAP_MSIX + PCI_MSIX_PBA, 4, CX_MSIX_PBA);
}

/* The bits that the guest can change. QEMU places the BAR and masks vectors. */
static u8 cx_config_writable(u64 offset)
{
	switch (offset) {
	case PCI_COMMAND:
		return PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER;
	case PCI_COMMAND + 1:
		return PCI_COMMAND_INTX_DISABLE >> 8;
	case CX_CAP_MSIX + PCI_MSIX_FLAGS + 1:
		return (PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL) >> 8;
	case PCI_CACHE_LINE_SIZE:
	case CX_CAP_EXPRESS + PCI_EXP_DEVCTL:
		return 0xff;
	default:
		return 0;
	}
}

bool cx_config_access(struct cx_function *fn, u64 offset, u8 *data, u32 size, bool write)
{
	if (offset > CX_CONFIG_SIZE || size > CX_CONFIG_SIZE - offset)
		return cx_refuse(fn, false, "access past configuration space, at %#llx", offset);

	for (u32 i = 0; i < size; i++) {
		u8 mask = cx_config_writable(offset + i);
		u8 *byte = &fn->config[offset + i];

		if (!write)
			data[i] = fn->faults.vanished ? 0xff : *byte;
		else if (fn->faults.vanished)
			break;
		else if (offset + i == CX_CAP_EXPRESS + PCI_EXP_DEVCTL + 1 &&
			 (data[i] << 8 & PCI_EXP_DEVCTL_BCR_FLR))
			cx_function_reset(fn);
		else
			*byte = (*byte & ~mask) | (data[i] & mask);
	}
	return true;
}

bool cx_is_bus_master(const struct cx_function *fn)
{
	return !fn->faults.vanished && (fn->config[PCI_COMMAND] & PCI_COMMAND_MASTER);
}

static u32 cx_register_read(struct cx_function *fn, u32 offset)
{
	switch (offset) {
	case CX_REG_FW_REV:
		return 35 << 16 | 16;
	case CX_REG_CMDIF_REV:
		return CX_CMDIF_REV << 16 | 9999;
	case CX_REG_CMDQ_HIGH:
		return fn->cmdq_high;
	case CX_REG_CMDQ_LOW:
		/* This is how a driver learns of a reset that it did not ask for. */
		return (u32)fn->cmdq | CX_CMDQ_SHAPE | (fn->cmdq ? 0 : CX_NIC_DISABLED);
	case CX_REG_CLOCK_HIGH:
		return (u32)(fn->fabric->now * CX_CLOCK_MHZ >> 32);
	case CX_REG_CLOCK_LOW:
		return (u32)(fn->fabric->now * CX_CLOCK_MHZ);
	case CX_REG_HEALTH_COUNTER:
		return ++fn->health % CX_24_BITS;
	default:
		/* Ready, healthy, and no optional register. */
		return 0;
	}
}

static void cx_uar_write(struct cx_function *fn, u32 page, u32 offset, u32 value)
{
	struct cx_uar *uar = cx_object_get(fn, CX_UAR, page);

	if (!uar)
		return;
	if (offset >= CX_UAR_SEND) {
		/* The second word of a descriptor has its QP; the ring has the rest. */
		if (offset % 0x100 == 4)
			cx_sq_ring(fn, page, value >> 8);
	} else if (offset == CX_UAR_CQ_ARM) {
		uar->arm_word = value;
	} else if (offset == CX_UAR_CQ_ARM + 4) {
		cx_cq_arm(fn, page, uar->arm_word, value & CX_24_BITS);
	} else if (offset == CX_UAR_EQ_ARM || offset == CX_UAR_EQ_UPDATE) {
		cx_eq_ring(fn, page, value, offset == CX_UAR_EQ_ARM);
	} else {
		cx_refuse(fn, 0, "UAR %u has no register at %#x", page, offset);
	}
}

static void cx_register_write(struct cx_function *fn, u32 offset, u32 value)
{
	if (offset >= CX_FIRST_UAR * CX_PAGE_SIZE)
		cx_uar_write(fn, offset / CX_PAGE_SIZE, offset % CX_PAGE_SIZE, value);
	else if (offset == CX_REG_CMD_DOORBELL)
		cx_cmdq_ring(fn, value);
	else if (offset == CX_REG_CMDQ_HIGH)
		fn->cmdq_high = value;
	else if (offset == CX_REG_CMDQ_LOW)
		fn->cmdq = (u64)fn->cmdq_high << 32 | (value & -(u32)CX_PAGE_SIZE);
	else if (offset < CX_MSIX_TABLE || offset >= CX_MSIX_PBA)
		cx_refuse(fn, 0, "write to %#x, which is no writable register", offset);
}

bool cx_bar_access(struct cx_function *fn, u64 offset, u8 *data, u32 size, bool write)
{
	if (offset > CX_BAR_SIZE || size > CX_BAR_SIZE - offset)
		return cx_refuse(fn, false, "access past BAR0, at %#llx", offset);

	if (fn->faults.vanished) {
		if (!write)
			memset(data, 0xff, size);
	} else if (!write) {
		for (u32 at = (u32)offset & ~3u; at < offset + size; at += 4) {
			u8 word[4];

			cx_put32(word, cx_register_read(fn, at));
			for (u32 i = 0; i < 4; i++)
				if (at + i >= offset && at + i < offset + size)
					data[at + i - offset] = word[i];
		}
	} else if (offset % 4 || size % 4) {
		cx_refuse(fn, 0, "write of %u bytes at %#llx is not in whole words", size, offset);
	} else {
		for (u32 i = 0; i < size; i += 4)
			cx_register_write(fn, (u32)offset + i, cx_be32(data + i));
	}
	return true;
}
