// SPDX-License-Identifier: GPL-2.0
/*
 * Post work requests that no user of the kernel posts on demand. Loading runs
 * the test named by "test=" on the first port, and fails if that does.
 */
#include "probe.h"

#include <linux/module.h>

static char *test = "";
module_param(test, charp, 0);

static const struct {
	const char *name;
	int (*run)(struct rig *rig);
	enum ib_qp_type type;
	u32 create_flags;
} probe_tests[] = {
	{ "bare-write", probe_bare_write, IB_QPT_RC },
	{ "data-write", probe_data_write, IB_QPT_RC },
	{ "rc-opcodes", probe_opcodes, IB_QPT_RC },
	{ "uc-opcodes", probe_opcodes, IB_QPT_UC },
	{ "ud-opcodes", probe_opcodes, IB_QPT_UD },
	{ "cost", probe_cost, IB_QPT_RC },
	{ "broken-chain", probe_broken_chain, IB_QPT_RC },
	{ "lso", probe_lso, IB_QPT_UD, IB_QP_CREATE_IPOIB_UD_LSO },
	{ "flow-rules", probe_flow_rules, IB_QPT_UD },
	{ "flow-shared", probe_flow_shared, IB_QPT_UD },
	{ "flow-fields", probe_flow_fields, IB_QPT_UD },
	{ "flow-table-type", probe_flow_table_type, IB_QPT_UD },
	{ "qp0-neighbour", probe_qp0_neighbour, IB_QPT_UD },
};

static struct ib_device *probe_device;

static int probe_add(struct ib_device *device)
{
	if (!probe_device)
		probe_device = device;
	return 0;
}

static struct ib_client probe_client = { .name = "wr_probe", .add = probe_add };

static int probe_run(unsigned int n)
{
	struct rig rig = {};
	int err;

	err = rig_open(&rig, probe_device, probe_tests[n].type, probe_tests[n].create_flags);
	if (!err)
		err = probe_tests[n].run(&rig);
	rig_close(&rig);
	return err;
}

static int __init probe_init(void)
{
	unsigned int n;
	int err;

	err = ib_register_client(&probe_client);
	if (err)
		return err;

	err = -ENODEV;
	for (n = 0; probe_device && n < ARRAY_SIZE(probe_tests); n++)
		if (!strcmp(test, probe_tests[n].name))
			err = probe_run(n);

	ib_unregister_client(&probe_client);
	if (err)
		pr_info("%s failed: %d\n", test, err);
	return err;
}
module_init(probe_init);

static void __exit probe_exit(void)
{
}
module_exit(probe_exit);

MODULE_DESCRIPTION("Work request tests for the mlx5-backport lab");
MODULE_LICENSE("GPL");
