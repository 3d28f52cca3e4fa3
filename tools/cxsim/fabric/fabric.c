// SPDX-License-Identifier: GPL-2.0
/* The ports and the switch that joins them. */
#include <stdlib.h>

#include "cxsim.h"

/* What a PCI reset does. Faults and the guest's memory map outlive it. */
void cx_function_reset(struct cx_function *fn)
{
	cx_objects_free(fn, false);
	cx_sa_forget(fn);
	cx_config_reset(fn);
	cx_vport_reset(fn);
	fn->state = CX_DISABLED;
	fn->cmdq = 0;
	memset(fn->delayed_until, 0, sizeof(fn->delayed_until));
	memset(fn->gone_cq, 0, sizeof(fn->gone_cq));
	memset(fn->description, 0, sizeof(fn->description));
	snprintf((char *)fn->description, sizeof(fn->description), "cxsim port %u", fn->index);
}

struct cx_fabric *cx_fabric_create(FILE *log)
{
	struct cx_fabric *fabric = calloc(1, sizeof(*fabric));

	if (!fabric)
		return NULL;
	fabric->log = log;
	fabric->now = 1;
	for (u32 i = 0; i < CX_MAX_PORTS; i++) {
		fabric->function[i].fabric = fabric;
		fabric->function[i].index = i;
		cx_function_reset(&fabric->function[i]);
	}
	return fabric;
}

/* Before any guest has seen the ports. */
void cx_fabric_use_ethernet(struct cx_fabric *fabric)
{
	fabric->ethernet = true;
	for (u32 i = 0; i < CX_MAX_PORTS; i++)
		cx_function_reset(&fabric->function[i]);
}

void cx_fabric_destroy(struct cx_fabric *fabric)
{
	for (u32 i = 0; i < CX_MAX_PORTS; i++)
		cx_objects_free(&fabric->function[i], false);
	free(fabric);
}

/* Do the work that no doorbell announces. Returns whether some is left. */
bool cx_fabric_tick(struct cx_fabric *fabric)
{
	bool busy = false;

	for (u32 i = 0; i < CX_MAX_PORTS; i++) {
		if (cx_is_bus_master(&fabric->function[i])) {
			busy |= cx_cmdq_tick(&fabric->function[i]);
			cx_qps_tick(&fabric->function[i]);
		}
	}
	/* One port's work can leave some for the other. */
	for (u32 i = 0; i < CX_MAX_PORTS; i++)
		busy |= fabric->function[i].waiting && cx_is_bus_master(&fabric->function[i]);
	return busy;
}

bool cx_is_running(const struct cx_function *fn)
{
	return fn->state == CX_RUNNING && cx_is_bus_master(fn);
}

/* The port with that LID, if it can receive. */
struct cx_function *cx_fabric_find(struct cx_fabric *fabric, u32 lid)
{
	for (u32 i = 0; i < CX_MAX_PORTS; i++) {
		struct cx_function *fn = &fabric->function[i];

		if (cx_port_lid(fn) == lid && cx_is_running(fn))
			return fn;
	}
	return NULL;
}
