// SPDX-License-Identifier: GPL-2.0
/* Flow rules that verbs cannot make on an InfiniBand port, for the fs-trace fixes. */
#include "probe.h"

#include <linux/mlx5/driver.h>
#include <linux/mlx5/fs.h>
#include <linux/module.h>
#include <linux/pci.h>

/* The fault of fs-trace-counter is a junk number with the one, and an oops with the other. */
#ifdef HAVE_COUNTER_ID
MODULE_INFO(flow_counter, "id");
#else
MODULE_INFO(flow_counter, "pointer");
#endif

static struct mlx5_core_dev *flow_card;

static struct mlx5_flow_table *flow_table_create(struct mlx5_flow_namespace *space, int priority)
{
	struct mlx5_flow_table_attr attr = {
		.prio = priority,
		.max_fte = 16,
		.autogroup.max_num_groups = 2,
	};

	return mlx5_create_auto_grouped_flow_table(space, &attr);
}

/* Add and delete a rule. With no destination, it drops. */
static int flow_rule_try(struct mlx5_flow_table *table, const struct mlx5_flow_spec *spec,
			 struct mlx5_flow_destination *destination)
{
	struct mlx5_flow_act act = {
		.action = destination ? MLX5_FLOW_CONTEXT_ACTION_FWD_DEST : MLX5_FLOW_CONTEXT_ACTION_DROP,
	};
	struct mlx5_flow_handle *rule;

	rule = mlx5_add_flow_rules(table, spec, &act, destination, destination ? 1 : 0);
	if (IS_ERR(rule))
		return PTR_ERR(rule);
	mlx5_del_flow_rules(rule);
	return 0;
}

static int flow_with_tables(struct rig *rig,
			    int (*run)(struct mlx5_flow_table *table, struct mlx5_flow_table *next))
{
	struct mlx5_flow_table *table, *next;
	struct mlx5_flow_namespace *space;
	int err;

	flow_card = pci_get_drvdata(to_pci_dev(rig->device->dev.parent));
	space = mlx5_get_flow_namespace(flow_card, MLX5_FLOW_NAMESPACE_EGRESS);
	if (!space)
		return -EOPNOTSUPP;
	next = flow_table_create(space, 1);
	if (IS_ERR(next))
		return PTR_ERR(next);
	table = flow_table_create(space, 0);
	if (IS_ERR(table)) {
		err = PTR_ERR(table);
		goto out_destroy_next;
	}

	err = run(table, next);
	mlx5_destroy_flow_table(table);
out_destroy_next:
	mlx5_destroy_flow_table(next);
	return err;
}

static int flow_forward_and_drop(struct mlx5_flow_table *table, struct mlx5_flow_table *next)
{
	struct mlx5_flow_destination to = { .type = MLX5_FLOW_DESTINATION_TYPE_FLOW_TABLE, .ft = next };

	return flow_rule_try(table, NULL, &to) ?: flow_rule_try(table, NULL, NULL);
}

/* One rule whose destination is a table, and then one that has none. */
int probe_flow_rules(struct rig *rig)
{
	return flow_with_tables(rig, flow_forward_and_drop);
}

static int flow_count_and_drop(struct mlx5_flow_table *table, struct mlx5_flow_table *next)
{
	struct mlx5_flow_destination to = { .type = MLX5_FLOW_DESTINATION_TYPE_COUNTER };
	struct mlx5_flow_act act = {
		.action = MLX5_FLOW_CONTEXT_ACTION_COUNT | MLX5_FLOW_CONTEXT_ACTION_DROP,
	};
	struct mlx5_fc *counter = mlx5_fc_create(flow_card, false);
	struct mlx5_flow_handle *rule;

	if (IS_ERR(counter))
		return PTR_ERR(counter);
#ifdef HAVE_COUNTER_ID
	to.counter_id = mlx5_fc_id(counter);
#else
	to.counter = counter;
#endif
	rule = mlx5_add_flow_rules(table, NULL, &act, &to, 1);
	if (!IS_ERR(rule)) {
		pr_info("first=%s\n", flow_rule_try(table, NULL, NULL) ? "failed" : "added");
		pr_info("second=%s\n", flow_rule_try(table, NULL, NULL) ? "failed" : "added");
		mlx5_del_flow_rules(rule);
	}
	mlx5_fc_destroy(flow_card, counter);
	return PTR_ERR_OR_ZERO(rule);
}

/*
 * A rule that counts and drops, and then two tries to add one that only drops to the
 * same entry. On InfiniBand, the model has counters only with enhanced IPoIB.
 */
int probe_flow_shared(struct rig *rig)
{
	return flow_with_tables(rig, flow_count_and_drop);
}

static int flow_forward_by_type(struct mlx5_flow_table *table, struct mlx5_flow_table *next)
{
#ifdef HAVE_MLX5_FLOW_DESTINATION_TYPE_TABLE_TYPE
	struct mlx5_flow_destination to = { .type = MLX5_FLOW_DESTINATION_TYPE_TABLE_TYPE, .ft = next };

	pr_info("%u\n", mlx5_flow_table_id(next));
	return flow_rule_try(table, NULL, &to);
#else
	return -EOPNOTSUPP;
#endif
}

/* A rule that names its destination by type and number. Logs that number. */
int probe_flow_table_type(struct rig *rig)
{
	return flow_with_tables(rig, flow_forward_by_type);
}

#define FLOW_FILL(field) MLX5_SET(fte_match_param, match, field, ones)

/* Those that the trace events print and the model can match, but for the addresses. */
static void flow_fill_fields(void *match)
{
	u32 ones = U32_MAX;

	FLOW_FILL(outer_headers.ethertype);
	FLOW_FILL(outer_headers.ip_protocol);
	FLOW_FILL(outer_headers.tcp_flags);
	FLOW_FILL(outer_headers.tcp_sport);
	FLOW_FILL(outer_headers.tcp_dport);
	FLOW_FILL(outer_headers.udp_sport);
	FLOW_FILL(outer_headers.udp_dport);
	FLOW_FILL(outer_headers.first_vid);
	FLOW_FILL(outer_headers.first_prio);
	FLOW_FILL(outer_headers.first_cfi);
	FLOW_FILL(outer_headers.ip_dscp);
	FLOW_FILL(outer_headers.ip_ecn);
	FLOW_FILL(outer_headers.cvlan_tag);
	FLOW_FILL(outer_headers.svlan_tag);
	FLOW_FILL(outer_headers.frag);
	FLOW_FILL(misc_parameters.gre_key.key);
	FLOW_FILL(misc_parameters.source_sqn);
	FLOW_FILL(misc_parameters.outer_second_prio);
	FLOW_FILL(misc_parameters.outer_second_cfi);
	FLOW_FILL(misc_parameters.outer_second_vid);
	FLOW_FILL(misc_parameters.outer_second_cvlan_tag);
	FLOW_FILL(misc_parameters.outer_second_svlan_tag);
	FLOW_FILL(misc_parameters.gre_protocol);
	FLOW_FILL(misc_parameters.outer_ipv6_flow_label);
}

static int flow_match_fields(struct mlx5_flow_table *table, struct mlx5_flow_table *next)
{
	static const u8 source[] = { 0x00, 0x11, 0x22, 0x33, 0x44, 0x55 };
	struct mlx5_flow_spec *spec = kvzalloc(sizeof(*spec), GFP_KERNEL);
	void *mask, *value;
	int err;

	if (!spec)
		return -ENOMEM;
	spec->match_criteria_enable = MLX5_MATCH_OUTER_HEADERS | MLX5_MATCH_MISC_PARAMETERS;
	mask = MLX5_ADDR_OF(fte_match_param, spec->match_criteria, outer_headers);
	value = MLX5_ADDR_OF(fte_match_param, spec->match_value, outer_headers);
	flow_fill_fields(spec->match_criteria);
	flow_fill_fields(spec->match_value);
	memset(MLX5_ADDR_OF(fte_match_set_lyr_2_4, mask, smac_47_16), 0xff, sizeof(source));
	memcpy(MLX5_ADDR_OF(fte_match_set_lyr_2_4, value, smac_47_16), source, sizeof(source));
	MLX5_SET(fte_match_set_lyr_2_4, mask, dmac_47_16, 0x01000000);
	MLX5_SET(fte_match_set_lyr_2_4, value, dmac_47_16, 0x01000000);

	err = flow_rule_try(table, spec, NULL);
	kvfree(spec);
	return err;
}

/* A rule for one source and any multicast destination, with the other fields all ones. */
int probe_flow_fields(struct rig *rig)
{
	return flow_with_tables(rig, flow_match_fields);
}
