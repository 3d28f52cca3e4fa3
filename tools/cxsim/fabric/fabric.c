// SPDX-License-Identifier: GPL-2.0
/* The ports and the switch that joins them. */
#include <stdlib.h>

#include "cxsim.h"

/* What a PCI reset does. Faults and the guest's memory map outlive it. */
void cx_dev_reset(struct cx_dev *dev)
{
	cx_objects_free(dev, false);
	cx_sa_forget(dev);
	cx_config_reset(dev);
	cx_vport_reset(dev);
	dev->state = CX_DISABLED;
	dev->cmdq = 0;
	memset(dev->delayed_until, 0, sizeof(dev->delayed_until));
	memset(dev->gone_cq, 0, sizeof(dev->gone_cq));
	memset(dev->description, 0, sizeof(dev->description));
	snprintf((char *)dev->description, sizeof(dev->description), "cxsim port %u", dev->index);
}

struct cx_fabric *cx_fabric_create(FILE *log)
{
	struct cx_fabric *fabric = calloc(1, sizeof(*fabric));

	if (!fabric)
		return NULL;
	fabric->log = log;
	fabric->now = 1;
	for (u32 i = 0; i < CX_MAX_PORTS; i++) {
		fabric->dev[i].fabric = fabric;
		fabric->dev[i].index = i;
		cx_dev_reset(&fabric->dev[i]);
	}
	return fabric;
}

/* Before any guest has seen the ports. */
void cx_fabric_use_ethernet(struct cx_fabric *fabric)
{
	fabric->ethernet = true;
	for (u32 i = 0; i < CX_MAX_PORTS; i++)
		cx_dev_reset(&fabric->dev[i]);
}

void cx_fabric_destroy(struct cx_fabric *fabric)
{
	for (u32 i = 0; i < CX_MAX_PORTS; i++)
		cx_objects_free(&fabric->dev[i], false);
	free(fabric);
}

/* Do the work that no doorbell announces. Returns whether some is left. */
bool cx_fabric_tick(struct cx_fabric *fabric)
{
	bool busy = false;

	for (u32 i = 0; i < CX_MAX_PORTS; i++) {
		if (cx_is_bus_master(&fabric->dev[i])) {
			busy |= cx_cmdq_tick(&fabric->dev[i]);
			cx_qps_tick(&fabric->dev[i]);
		}
	}
	/* One port's work can leave some for the other. */
	for (u32 i = 0; i < CX_MAX_PORTS; i++)
		busy |= fabric->dev[i].waiting && cx_is_bus_master(&fabric->dev[i]);
	return busy;
}

bool cx_is_running(const struct cx_dev *dev)
{
	return dev->state == CX_RUNNING && cx_is_bus_master(dev);
}

/* The port with that LID, if it can receive. */
struct cx_dev *cx_fabric_find(struct cx_fabric *fabric, u32 lid)
{
	for (u32 i = 0; i < CX_MAX_PORTS; i++) {
		struct cx_dev *dev = &fabric->dev[i];

		if (cx_port_lid(dev) == lid && cx_is_running(dev))
			return dev;
	}
	return NULL;
}
