// SPDX-License-Identifier: GPL-2.0
/*
 * Questions about network interfaces. In a replay none reaches this machine's
 * own.
 */
#include <errno.h>
#include <net/if.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "preload.h"

#define VALUE offsetof(struct ifreq, ifr_ifru)
#define VALUE_SIZE (sizeof(struct ifreq) - VALUE)

/* Enough of the start of an ethtool request to tell its size. */
union ethtool {
	uint32_t word[4];
	int8_t byte[16];
};

bool interface_is_request(unsigned int request)
{
	return request >= SIOCGIFNAME && request <= SIOCETHTOOL &&
	       request != SIOCGIFCONF;
}

/* 0 if it is not known. */
static size_t ethtool_size(const union ethtool *head)
{
	int8_t words = head->byte[offsetof(struct ethtool_link_settings,
					   link_mode_masks_nwords)];

	switch (head->word[0]) {
	case ETHTOOL_GSET:
		return sizeof(struct ethtool_cmd);
	case ETHTOOL_GLINKSETTINGS:
		return sizeof(struct ethtool_link_settings) +
		       3 * sizeof(uint32_t) * (words > 0 ? words : 0);
	case ETHTOOL_GDRVINFO:
		return sizeof(struct ethtool_drvinfo);
	case ETHTOOL_GLINK:
	case ETHTOOL_GFLAGS:
	case ETHTOOL_GPFLAGS:
	case ETHTOOL_SPFLAGS:
		return sizeof(struct ethtool_value);
	case ETHTOOL_GPAUSEPARAM:
	case ETHTOOL_SPAUSEPARAM:
		return sizeof(struct ethtool_pauseparam);
	case ETHTOOL_GSTRINGS:
		return sizeof(struct ethtool_gstrings) +
		       (size_t)head->word[2] * ETH_GSTRING_LEN;
	case ETHTOOL_GSTATS:
		return sizeof(struct ethtool_stats) +
		       head->word[1] * sizeof(uint64_t);
	case ETHTOOL_GSSET_INFO:
		return sizeof(struct ethtool_sset_info) +
		       sizeof(uint32_t) *
			       __builtin_popcountll(
				       load(&head->word[2], sizeof(uint64_t)));
	case ETHTOOL_GMODULEINFO:
		return sizeof(struct ethtool_modinfo);
	case ETHTOOL_GMODULEEEPROM:
		return sizeof(struct ethtool_eeprom) + head->word[3];
	case ETHTOOL_GET_TS_INFO:
		return sizeof(struct ethtool_ts_info);
	default:
		return 0;
	}
}

static union ethtool ethtool_read(const struct ifreq *request)
{
	union ethtool head = {};

	for (size_t i = 0; i < ARRAY_SIZE(head.word); i++)
		memory_read(&head.word[i],
			    address_of(request->ifr_data) + 4 * i,
			    sizeof(head.word[i]));
	return head;
}

static struct call *interface_call(unsigned int number,
				   const struct ifreq *request)
{
	struct call *call = call_new(KIND_INTERFACE);
	uint64_t *arg = call->head.arg;
	union ethtool head;

	arg[ARG_REQUEST] = number;
	if (number == SIOCGIFNAME)
		arg[ARG_SELECTOR] = request->ifr_ifindex;
	else
		call_add_input(call, PART_NAME, request->ifr_name,
			       strnlen(request->ifr_name, IFNAMSIZ));
	if (number == SIOCETHTOOL) {
		head = ethtool_read(request);
		arg[ARG_SELECTOR] = head.word[0];
		/* What else tells two questions of one kind apart. */
		if (head.word[0] == ETHTOOL_GLINKSETTINGS)
			arg[ARG_VARIANT] = ethtool_size(&head);
		else if (head.word[0] == ETHTOOL_GSTRINGS)
			arg[ARG_VARIANT] = head.word[1];
		else if (head.word[0] == ETHTOOL_GSSET_INFO ||
			 head.word[0] == ETHTOOL_GMODULEEEPROM)
			arg[ARG_VARIANT] = load(&head.word[2],
						sizeof(uint64_t));
	}
	session_begin(call);
	return call;
}

static void take_answer(struct call *call, unsigned int number,
			const struct ifreq *request)
{
	union ethtool head;
	uint8_t *bytes;
	size_t size;

	if (number == SIOCGIFNAME) {
		call_add_output(call, PART_DATA, request->ifr_name, IFNAMSIZ);
	} else if (number != SIOCETHTOOL) {
		/*
		 * Most answers are one number, and what follows it is not the
		 * kernel's.
		 */
		size = number == SIOCGIFFLAGS || number == SIOCSIFFLAGS ?
			       sizeof(short) :
		       number == SIOCGIFINDEX || number == SIOCGIFMTU ||
				       number == SIOCSIFMTU ?
			       sizeof(int) :
			       VALUE_SIZE;
		call_add_output(call, PART_DATA, &request->ifr_ifru, size);
	} else {
		head = ethtool_read(request);
		size = ethtool_size(&head);
		bytes = size && size <= MAX_DATA ?
				memory_copy(address_of(request->ifr_data),
					    size) :
				NULL;
		if (bytes)
			call_add_output(call, PART_DATA, bytes, size);
		else
			call->head.flags |= CALL_INCOMPLETE;
		heap_free(bytes);
	}
}

static int replay_interface(struct call *call, unsigned int number,
			    const struct ifreq *request, void *argument)
{
	const struct call *recorded = player_look_up(call);
	const struct part *data = call_find(recorded, PART_DATA);
	uint64_t address = address_of(argument) +
			   (number == SIOCGIFNAME ? 0 : VALUE);
	size_t size = min64(data->head.after_size,
			    number == SIOCGIFNAME ? IFNAMSIZ : VALUE_SIZE);

	if (recorded->head.flags & CALL_INCOMPLETE)
		player_refuse(call,
			      "the size of this ethtool request is not known");
	if (number == SIOCETHTOOL) {
		address = address_of(request->ifr_data);
		size = data->head.after_size;
	}
	return (int)player_end(call, 0,
			       memory_write(address, data->after, size) ?
				       recorded->head.error :
				       EFAULT);
}

int interface_ioctl(int fd, unsigned int number, void *argument)
{
	struct ifreq request;
	struct call *call;

	if (!memory_read(&request, address_of(argument), sizeof(request)))
		return REAL(ioctl)(fd, number, argument);
	call = interface_call(number, &request);
	if (session.mode == MODE_REPLAY)
		return replay_interface(call, number, &request, argument);
	session_answer(call, REAL(ioctl)(fd, number, argument));
	if (!call->head.error &&
	    memory_read(&request, address_of(argument), sizeof(request)))
		take_answer(call, number, &request);
	return (int)session_end(call);
}

/* The C library makes these two ioctls itself, where no hook sees them. */
static bool ask(unsigned int number, struct ifreq *request)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), error;

	if (fd < 0)
		return false;
	error = interface_ioctl(fd, number, request) ? errno : 0;
	close(fd);
	if (error)
		errno = number == SIOCGIFNAME && error == ENODEV ? ENXIO :
								   error;
	return !error;
}

static unsigned int hook_if_nametoindex(const char *name)
{
	struct ifreq request = {};

	if (!session_mode() || strlen(name) >= IFNAMSIZ)
		return REAL(if_nametoindex)(name);
	memcpy(request.ifr_name, name, strlen(name));
	return ask(SIOCGIFINDEX, &request) ? request.ifr_ifindex : 0;
}
HOOK(hook_if_nametoindex, if_nametoindex);

static char *hook_if_indextoname(unsigned int index, char *name)
{
	struct ifreq request = { .ifr_ifindex = (int)index };

	if (!session_mode())
		return REAL(if_indextoname)(index, name);
	return ask(SIOCGIFNAME, &request) ?
		       memcpy(name, request.ifr_name, IFNAMSIZ) :
		       NULL;
}
HOOK(hook_if_indextoname, if_indextoname);
