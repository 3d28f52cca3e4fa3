// SPDX-License-Identifier: GPL-2.0
/*
 * Transmit flow tables. Their structure is checked, so that rules can be added
 * and removed, but no traffic is matched against them.
 */
#include "cxsim.h"

enum { CX_TABLE_NIC_TX = 1, CX_MISS_TO_TABLE = 1 };
enum { CX_TO_TABLE = 1, CX_TO_TABLE_OF_TYPE = 0xa, CX_DEST_TABLE_TYPE_AT = 5 };

struct cx_flow_table {
	struct cx_object object;
	u32 level, size;
};

struct cx_flow_group {
	struct cx_object object;
	struct cx_flow_table *table;
	u32 first, last;
};

struct cx_flow_entry {
	struct cx_object object;
	struct cx_flow_group *group;
	u32 index;
};

/* All these commands have the table's type and number in the same place. */
static int cx_flow_check_type(const struct cx_command *cmd)
{
	if (IFC_GET(destroy_flow_table_in, cmd->in, table_type) != CX_TABLE_NIC_TX ||
	    IFC_GET(destroy_flow_table_in, cmd->in, other_vport))
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "only transmit flow tables are offered");
	return CX_OK;
}

static struct cx_flow_table *cx_flow_table_named(const struct cx_command *cmd)
{
	if (cx_flow_check_type(cmd))
		return NULL;
	return cx_object_get(cmd->dev, CX_FLOW_TABLE,
			     IFC_GET(destroy_flow_table_in, cmd->in, table_id));
}

/* A packet may only go on to a table of a higher level. */
static int cx_flow_check_next(const struct cx_flow_table *table, u32 id)
{
	const struct cx_flow_table *next = cx_object_get(table->object.dev, CX_FLOW_TABLE, id);

	if (!next)
		return CX_BAD_RES;
	if (next->level <= table->level)
		return cx_refuse(table->object.dev, CX_BAD_PARAM,
				 "flow table %u is not above level %u", id, table->level);
	return CX_OK;
}

static int cx_flow_check_miss(const struct cx_flow_table *table, const u8 *context)
{
	if (IFC_GET(flow_table_context, context, table_miss_action) != CX_MISS_TO_TABLE)
		return CX_OK;
	return cx_flow_check_next(table, IFC_GET(flow_table_context, context, table_miss_id));
}

static int cx_flow_table_init(void *object, struct cx_command *cmd)
{
	const u8 *context = IFC_AT(create_flow_table_in, cmd->in, flow_table_context);
	u32 log_size = IFC_GET(flow_table_context, context, log_size);
	struct cx_flow_table *table = object;

	if (cx_flow_check_type(cmd))
		return CX_BAD_PARAM;
	if (log_size > CX_LOG_MAX_FT_SIZE)
		return cx_refuse(cmd->dev, CX_LIMIT, "flow table of 2^%u entries", log_size);
	table->size = 1u << log_size;
	table->level = IFC_GET(flow_table_context, context, level);
	return cx_flow_check_miss(table, context);
}

int cx_cmd_create_flow_table(struct cx_command *cmd)
{
	return cx_cmd_create(cmd, sizeof(struct cx_flow_table), cx_flow_table_init);
}

int cx_cmd_modify_flow_table(struct cx_command *cmd)
{
	struct cx_flow_table *table = cx_flow_table_named(cmd);

	if (!table)
		return CX_BAD_RES;
	return cx_flow_check_miss(table, IFC_AT(modify_flow_table_in, cmd->in, flow_table_context));
}

int cx_cmd_destroy_flow_table(struct cx_command *cmd)
{
	struct cx_flow_table *table = cx_flow_table_named(cmd);

	return table ? cx_object_destroy(cmd->dev, CX_FLOW_TABLE, table->object.id) : CX_BAD_RES;
}

/* An op_mod of 1 disconnects the root, and names no table. */
int cx_cmd_set_flow_table_root(struct cx_command *cmd)
{
	if (cmd->op_mod == 1)
		return cx_flow_check_type(cmd);
	return cx_flow_table_named(cmd) ? CX_OK : CX_BAD_RES;
}

static int cx_flow_group_init(void *object, struct cx_command *cmd)
{
	struct cx_flow_table *table = cx_flow_table_named(cmd);
	struct cx_flow_group *group = object, *other;

	if (!table)
		return CX_BAD_RES;
	group->first = IFC_GET(create_flow_group_in, cmd->in, start_flow_index);
	group->last = IFC_GET(create_flow_group_in, cmd->in, end_flow_index);
	if (group->first > group->last || group->last >= table->size)
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "flow group %u to %u is outside its table",
				 group->first, group->last);
	for (u32 id = 0; (other = cx_object_next(cmd->dev, CX_FLOW_GROUP, &id));)
		if (other->table == table && other->first <= group->last &&
		    group->first <= other->last)
			return cx_refuse(cmd->dev, CX_BAD_PARAM, "flow group %u has those entries",
					 other->object.id);
	group->table = cx_object_use(&group->object, CX_FLOW_TABLE, table->object.id);
	return CX_OK;
}

int cx_cmd_create_flow_group(struct cx_command *cmd)
{
	return cx_cmd_create(cmd, sizeof(struct cx_flow_group), cx_flow_group_init);
}

static struct cx_flow_group *cx_flow_group_named(const struct cx_command *cmd, u32 id)
{
	struct cx_flow_group *group = cx_object_get(cmd->dev, CX_FLOW_GROUP, id);

	if (!group || group->table == cx_flow_table_named(cmd))
		return group;
	cx_refuse(cmd->dev, 0, "flow group %u is in another table", id);
	return NULL;
}

int cx_cmd_destroy_flow_group(struct cx_command *cmd)
{
	u32 id = IFC_GET(destroy_flow_group_in, cmd->in, group_id);

	return cx_flow_group_named(cmd, id) ? cx_object_destroy(cmd->dev, CX_FLOW_GROUP, id) :
					      CX_BAD_RES;
}

static struct cx_flow_entry *cx_flow_entry_find(struct cx_dev *dev,
						const struct cx_flow_table *table, u32 index)
{
	struct cx_flow_entry *entry;

	for (u32 id = 0; (entry = cx_object_next(dev, CX_FLOW_ENTRY, &id));)
		if (entry->group->table == table && entry->index == index)
			return entry;
	return NULL;
}

/* The second form names the table's type too. 6.1's mlx5_ifc.h has no name for it. */
static bool cx_flow_leads_to_table(const u8 *destination)
{
	u32 type = IFC_GET(dest_format_struct, destination, destination_type);

	return type == CX_TO_TABLE ||
	       (type == CX_TO_TABLE_OF_TYPE && destination[CX_DEST_TABLE_TYPE_AT] == CX_TABLE_NIC_TX);
}

static int cx_flow_check_action(const struct cx_command *cmd, const struct cx_flow_table *table)
{
	const u8 *context = IFC_AT(set_fte_in, cmd->in, flow_context);
	size_t list_at = IFC_OFFSET(set_fte_in, flow_context.destination);
	u32 count = IFC_GET(flow_context, context, destination_list_size);
	u32 action = IFC_GET(flow_context, context, action);
	const u8 *destination = cmd->in + list_at;

	if (!count && (action == MLX5_FLOW_CONTEXT_ACTION_ALLOW ||
		       action == MLX5_FLOW_CONTEXT_ACTION_DROP))
		return CX_OK;
	if (action != MLX5_FLOW_CONTEXT_ACTION_FWD_DEST || count != 1 ||
	    cmd->inlen < list_at + IFC_SIZE(dest_format_struct) || !cx_flow_leads_to_table(destination))
		return cx_refuse(cmd->dev, CX_BAD_PARAM,
				 "flow action %#x with %u destinations is not offered", action, count);
	return cx_flow_check_next(table, IFC_GET(dest_format_struct, destination, destination_id));
}

/* An op_mod of 1 changes an entry, and 0 adds one. */
int cx_cmd_set_flow_entry(struct cx_command *cmd)
{
	u32 index = IFC_GET(set_fte_in, cmd->in, flow_index);
	struct cx_flow_group *group;
	struct cx_flow_entry *entry;
	int status;

	group = cx_flow_group_named(cmd, IFC_GET(set_fte_in, cmd->in, flow_context.group_id));
	if (!group)
		return CX_BAD_RES;
	entry = cx_flow_entry_find(cmd->dev, group->table, index);
	if (index < group->first || index > group->last || cmd->op_mod != !!entry)
		return cx_refuse(cmd->dev, CX_BAD_PARAM, "cannot %s flow entry %u",
				 cmd->op_mod ? "change" : "add", index);
	status = cx_flow_check_action(cmd, group->table);
	if (status || entry)
		return status;

	entry = cx_object_create(cmd->dev, CX_FLOW_ENTRY, sizeof(*entry));
	if (!entry)
		return CX_NO_RES;
	entry->index = index;
	entry->group = cx_object_use(&entry->object, CX_FLOW_GROUP, group->object.id);
	return CX_OK;
}

int cx_cmd_delete_flow_entry(struct cx_command *cmd)
{
	u32 index = IFC_GET(delete_fte_in, cmd->in, flow_index);
	struct cx_flow_entry *entry = cx_flow_entry_find(cmd->dev, cx_flow_table_named(cmd), index);

	if (!entry)
		return cx_refuse(cmd->dev, CX_BAD_RES, "there is no flow entry %u", index);
	cx_object_free(&entry->object);
	return CX_OK;
}
