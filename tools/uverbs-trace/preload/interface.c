// SPDX-License-Identifier: GPL-2.0
/*
 * The ioctls on network interfaces, routes and neighbours. In a replay only a
 * few named questions reach this machine's own.
 */
#include <errno.h>
#include <net/if.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "preload.h"

#define VALUE offsetof(struct ifreq, ifr_ifru)
#define SOCKET_REQUESTS 0x89
#define WIRELESS_REQUESTS 0x8b
#define SIOCGIWNAME 0x8b01
#define VALUE_SIZE (sizeof(struct ifreq) - VALUE)

/* Enough of the start of an ethtool request to tell its size. */
union ethtool {
	uint32_t word[4];
	int8_t byte[16];
};

/* Every answer that is recorded, and how much of it the kernel writes. */
static size_t answer_size(unsigned int number)
{
	switch (number) {
	case SIOCGIFFLAGS:
		return sizeof(short);
	case SIOCGIFINDEX:
	case SIOCGIFMTU:
	case SIOCGIFMETRIC:
	case SIOCGIFTXQLEN:
		return sizeof(int);
	case SIOCGIFADDR:
	case SIOCGIFDSTADDR:
	case SIOCGIFBRDADDR:
	case SIOCGIFNETMASK:
	case SIOCGIFHWADDR:
		return sizeof(struct sockaddr);
	case SIOCGIFMAP:
		return offsetof(struct ifmap, port) + 1;
	default:
		return 0;
	}
}

/* These are about the socket itself, or only read. They are not recorded. */
static const uint32_t passed_on[] = { SIOCOUTQNSD,
				      SIOCGSKNS,
				      SIOCGIFCONF,
				      SIOCGARP,
				      SIOCGMIIPHY,
				      SIOCGMIIREG,
				      SIOCGHWTSTAMP,
				      SIOCBONDINFOQUERY,
				      SIOCBONDSLAVEINFOQUERY,
				      0 };

/* Of a change only the result is recorded, for it has no other answer. */
static const uint32_t changes[] = { SIOCSIFFLAGS,
				    SIOCSIFADDR,
				    SIOCDIFADDR,
				    SIOCSIFDSTADDR,
				    SIOCSIFBRDADDR,
				    SIOCSIFNETMASK,
				    SIOCSIFMTU,
				    SIOCSIFNAME,
				    SIOCSIFHWADDR,
				    SIOCSIFHWBROADCAST,
				    SIOCSIFTXQLEN,
				    SIOCSIFMAP,
				    SIOCADDMULTI,
				    SIOCDELMULTI,
				    SIOCADDRT,
				    SIOCDELRT,
				    SIOCSARP,
				    SIOCDARP,
				    SIOCSMIIREG,
				    SIOCSHWTSTAMP,
				    SIOCBONDENSLAVE,
				    SIOCBONDRELEASE,
				    SIOCBONDSETHWADDR,
				    SIOCBONDCHANGEACTIVE,
				    SIOCBRADDBR,
				    SIOCBRDELBR,
				    SIOCBRADDIF,
				    SIOCBRDELIF,
				    0 };

static const uint32_t ethtool_changes[] = {
	ETHTOOL_SSET,	   ETHTOOL_SLINKSETTINGS, ETHTOOL_SWOL,
	ETHTOOL_SMSGLVL,   ETHTOOL_NWAY_RST,	  ETHTOOL_PHYS_ID,
	ETHTOOL_SCOALESCE, ETHTOOL_SRINGPARAM,	  ETHTOOL_SPAUSEPARAM,
	ETHTOOL_SCHANNELS, ETHTOOL_SRXCSUM,	  ETHTOOL_STXCSUM,
	ETHTOOL_SSG,	   ETHTOOL_STSO,	  ETHTOOL_SGSO,
	ETHTOOL_SGRO,	   ETHTOOL_SFLAGS,	  ETHTOOL_SPFLAGS,
	ETHTOOL_SFEATURES, ETHTOOL_SRXFH,	  ETHTOOL_SRXFHINDIR,
	ETHTOOL_SEEE,	   ETHTOOL_SFECPARAM,	  0
};

static bool is_among(uint32_t number, const uint32_t *list)
{
	while (*list && *list != number)
		list++;
	return *list;
}

/* Those before SIOCADDRT are about a socket's owner, mark and timestamps. */
bool interface_is_request(unsigned int number)
{
	if (number >> 8 == SOCKET_REQUESTS)
		return number >= SIOCADDRT && !is_among(number, passed_on);
	return number >> 8 == WIRELESS_REQUESTS && number != SIOCGIWNAME;
}

/* These start with an interface's name. Format 1 has no others. */
static bool has_name(unsigned int number)
{
	return number >= SIOCGIFNAME && number <= SIOCETHTOOL;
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
		return sizeof(struct ethtool_value);
	case ETHTOOL_GPAUSEPARAM:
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
	else if (has_name(number))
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

static void take_ethtool(struct call *call, const struct ifreq *request)
{
	union ethtool head = ethtool_read(request);
	size_t size = ethtool_size(&head);
	uint8_t *bytes = NULL;

	if (size && size <= MAX_DATA)
		bytes = memory_copy(address_of(request->ifr_data), size);
	if (bytes)
		call_add_output(call, PART_DATA, bytes, size);
	else if (!is_among(head.word[0], ethtool_changes))
		call->head.flags |= CALL_INCOMPLETE;
	heap_free(bytes);
}

/* The kernel writes no more of a hardware address than the interface has. */
static size_t address_size(const struct sockaddr *old,
			   const struct sockaddr *address)
{
	size_t size = sizeof(address->sa_data);

	if (address->sa_family == ARPHRD_ETHER ||
	    address->sa_family == ARPHRD_LOOPBACK)
		size = ETH_ALEN;
	else if (address->sa_family != ARPHRD_INFINIBAND)
		while (size &&
		       old->sa_data[size - 1] == address->sa_data[size - 1])
			size--;
	return offsetof(struct sockaddr, sa_data) + size;
}

static void take_answer(struct call *call, const struct ifreq *old,
			const struct ifreq *request)
{
	unsigned int number = call->head.arg[ARG_REQUEST];
	size_t size = answer_size(number);

	if (number == SIOCGIFHWADDR)
		size = address_size(&old->ifr_hwaddr, &request->ifr_hwaddr);
	if (number == SIOCGIFNAME)
		call_add_output(call, PART_DATA, request->ifr_name,
				strnlen(request->ifr_name, IFNAMSIZ - 1) + 1);
	else if (number == SIOCETHTOOL)
		take_ethtool(call, request);
	else if (size)
		call_add_output(call, PART_DATA, &request->ifr_ifru, size);
	else if (!is_among(number, changes))
		call->head.flags |= CALL_INCOMPLETE;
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
		player_refuse(call, "the form of its answer is not known");
	if (number == SIOCETHTOOL) {
		address = address_of(request->ifr_data);
		size = data->head.after_size;
	}
	return (int)player_end(call, recorded->head.result,
			       memory_write(address, data->after, size) ?
				       recorded->head.error :
				       EFAULT);
}

/* Some requests, such as those of IPv6, have a shorter structure. */
static bool read_request(struct ifreq *request, const void *argument)
{
	*request = (struct ifreq){};
	return memory_read(request, address_of(argument), sizeof(*request)) ||
	       memory_read(request, address_of(argument), IFNAMSIZ);
}

int interface_ioctl(int fd, unsigned int number, void *argument)
{
	bool is_replay = session.mode == MODE_REPLAY;
	struct ifreq old, request;
	struct call *call;

	if (!read_request(&old, argument) && has_name(number)) {
		if (!is_replay)
			return REAL(ioctl)(fd, number, argument);
		errno = EFAULT;
		return -1;
	}
	/* Such a recording does not say how it went. */
	if (is_replay && !has_name(number) && player_format() == 1) {
		errno = EPERM;
		return is_among(number, changes) ? 0 : -1;
	}
	call = interface_call(number, &old);
	if (is_replay)
		return replay_interface(call, number, &old, argument);
	session_answer(call, REAL(ioctl)(fd, number, argument));
	read_request(&request, argument);
	if (!call->head.error)
		take_answer(call, &old, &request);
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
