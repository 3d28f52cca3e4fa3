// SPDX-License-Identifier: GPL-2.0
/*
 * What is kept of netlink: the talk with the RDMA subsystem, and what finds a
 * device's interface, addresses and neighbours. Of any other message there
 * stay only the header and the error number, so that a replay can answer it.
 */
#include <sys/socket.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "redact.h"

#define BIT(number) (1ULL << (number))
#define HEADER sizeof(struct nlmsghdr)
#define ATTRIBUTE sizeof(struct nlattr)
#define DEVLINK_PARAM_GET 38
#define DEVLINK_PARAM_SET 39

/* Some bytes of a message. */
struct span {
	struct part *part;
	const uint8_t *bytes;
	size_t at, end;
};

/* The kernel numbers its families as they come, and says so when asked. */
static uint16_t devlink_family;

static void blank_from(const struct span *span, size_t skip)
{
	part_blank(span->part, span->at + skip, span->end);
}

/* Take the next attribute off a list. What cannot be one is blanked. */
static bool next_attribute(struct span *list, struct span *value,
			   uint16_t *type)
{
	struct nlattr head = {};

	if (list->at + ATTRIBUTE <= list->end)
		memcpy(&head, list->bytes + list->at, ATTRIBUTE);
	if (head.nla_len < ATTRIBUTE || list->at + head.nla_len > list->end) {
		blank_from(list, 0);
		return false;
	}
	*type = head.nla_type & NLA_TYPE_MASK;
	*value = *list;
	value->at += ATTRIBUTE;
	value->end = list->at + head.nla_len;
	list->at += NLA_ALIGN(head.nla_len);
	if (load(list->bytes + value->end,
		 min64(list->at, list->end) - value->end))
		part_blank(list->part, value->end, min64(list->at, list->end));
	return true;
}

static bool is_word(const struct span *value, const char *word)
{
	size_t size = strnlen((char *)value->bytes + value->at,
			      value->end - value->at);

	return size == strlen(word) &&
	       !memcmp(value->bytes + value->at, word, size);
}

/* The settings of a tunnel, for one, have keys. */
static void blank_link_info(struct span list)
{
	bool is_plain = false;
	struct span value;
	uint16_t type;

	while (next_attribute(&list, &value, &type)) {
		if (type == IFLA_INFO_KIND || type == IFLA_INFO_SLAVE_KIND)
			is_plain = is_word(&value, "vlan") ||
				   is_word(&value, "ipoib") ||
				   is_word(&value, "bond");
		else if (!is_plain)
			blank_from(&value, 0);
	}
}

/* The types that are kept are bits of a mask. */
static void blank_attributes(struct span list, size_t header, uint64_t kept,
			     bool is_link)
{
	struct span value;
	uint16_t type;

	list.at += header;
	while (next_attribute(&list, &value, &type)) {
		if (is_link && type == IFLA_LINKINFO)
			blank_link_info(value);
		else if (type >= 64 || !(kept & BIT(type)))
			blank_from(&value, 0);
	}
}

static void blank_route(struct span body, uint16_t type)
{
	const uint64_t in_link = ~(BIT(IFLA_IFALIAS) | BIT(IFLA_VF_PORTS) |
				   BIT(IFLA_PORT_SELF));
	const uint64_t in_route = ~(BIT(RTA_ENCAP) | BIT(RTA_MULTIPATH));

	/* The types come in fours: new, delete, get and set. */
	switch (type & ~3) {
	case RTM_NEWLINK:
		blank_attributes(body, sizeof(struct ifinfomsg), in_link, true);
		break;
	case RTM_NEWADDR:
		blank_attributes(body, sizeof(struct ifaddrmsg), ~0ULL, false);
		break;
	case RTM_NEWROUTE:
		blank_attributes(body, sizeof(struct rtmsg), in_route, false);
		break;
	case RTM_NEWNEIGH:
		blank_attributes(body, sizeof(struct ndmsg), ~0ULL, false);
		break;
	default:
		blank_from(&body, 0);
	}
}

static void learn_family(struct span list)
{
	bool is_devlink = false;
	uint16_t type, id = 0;
	struct span value;

	list.at += GENL_HDRLEN;
	while (next_attribute(&list, &value, &type)) {
		if (type == CTRL_ATTR_FAMILY_NAME)
			is_devlink = is_word(&value, "devlink");
		else if (type == CTRL_ATTR_FAMILY_ID)
			id = load(value.bytes + value.at, value.end - value.at);
	}
	if (is_devlink)
		__atomic_store_n(&devlink_family, id, __ATOMIC_RELAXED);
}

/* DPDK asks devlink for the parameters of a card. */
static void blank_generic(struct span body, uint16_t type)
{
	const uint64_t names = BIT(CTRL_ATTR_FAMILY_ID) |
			       BIT(CTRL_ATTR_FAMILY_NAME);
	uint8_t command = body.at < body.end ? body.bytes[body.at] : 0;

	if (type == GENL_ID_CTRL && body.part->head.after_size)
		learn_family(body);
	else if (type == GENL_ID_CTRL)
		blank_attributes(body, GENL_HDRLEN, names, false);
	else if (type != __atomic_load_n(&devlink_family, __ATOMIC_RELAXED) ||
		 (command != DEVLINK_PARAM_GET && command != DEVLINK_PARAM_SET))
		blank_from(&body, 0);
}

static void blank_message(struct span body, int protocol, uint16_t type)
{
	bool is_answer = body.part->head.after_size;

	/* An error repeats the request. */
	if (is_answer && type == NLMSG_ERROR)
		blank_from(&body, sizeof(struct nlmsgerr));
	else if (is_answer && type == NLMSG_DONE)
		blank_from(&body, sizeof(int));
	else if (protocol == NETLINK_ROUTE)
		blank_route(body, type);
	else if (protocol == NETLINK_GENERIC && type >= NLMSG_MIN_TYPE)
		blank_generic(body, type);
	else
		blank_from(&body, 0);
}

void netlink_blank(struct call *call, int protocol)
{
	struct part *part = call->part;
	struct span rest = { .part = part };
	struct nlmsghdr head;

	if (!call->head.parts || protocol == NETLINK_RDMA)
		return;
	rest.bytes = part->head.after_size ? part->after : part->before;
	rest.end = part->head.length;
	while (rest.at + HEADER <= rest.end) {
		struct span body = rest;

		memcpy(&head, rest.bytes + rest.at, HEADER);
		body.at += HEADER;
		body.end = min64(rest.at + head.nlmsg_len, rest.end);
		/* Only an answer may be cut short. */
		if (head.nlmsg_len < HEADER ||
		    (rest.at + head.nlmsg_len > rest.end &&
		     !part->head.after_size))
			break;
		blank_message(body, protocol, head.nlmsg_type);
		rest.at += NLMSG_ALIGN(head.nlmsg_len + 0UL);
		part_blank(part, body.end, rest.at);
	}
	blank_from(&rest, 0);
}
