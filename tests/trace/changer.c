// SPDX-License-Identifier: GPL-2.0
/*
 * usage: changer STEP...
 * Change the interface fake0 of tests/trace/machine, and its network's
 * settings.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <net/route.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <sys/syscall.h>

#include "client.h"
#include "netlink.h"

#define NAME "fake0"
#define QUEUE "/sys/class/net/" NAME "/tx_queue_len"
#define SETTING "/proc/sys/net/ipv4/conf/" NAME "/arp_ignore"

static void change(unsigned long number, void *argument)
{
	must(!ioctl(socket(AF_INET, SOCK_DGRAM, 0), number, argument), "ioctl");
}

static void put_address(struct sockaddr *place, const char *text)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = inet_addr(text) };

	memcpy(place, &address, sizeof(address));
}

static void step_address(void)
{
	struct ifreq request = { .ifr_name = NAME };

	put_address(&request.ifr_addr, "192.0.2.1");
	change(SIOCSIFADDR, &request);
}

static void step_mtu(void)
{
	change(SIOCSIFMTU,
	       &(struct ifreq){ .ifr_name = NAME, .ifr_mtu = 1400 });
}

static void step_flags(void)
{
	change(SIOCSIFFLAGS,
	       &(struct ifreq){ .ifr_name = NAME,
				.ifr_flags = IFF_UP | IFF_PROMISC });
}

static void step_route(void)
{
	struct rtentry route = { .rt_flags = RTF_UP | RTF_HOST,
				 .rt_dev = NAME };

	put_address(&route.rt_dst, "192.0.2.7");
	change(SIOCADDRT, &route);
}

static void step_neighbour(void)
{
	struct arpreq entry = { .arp_ha.sa_family = ARPHRD_LOOPBACK,
				.arp_flags = ATF_PERM,
				.arp_dev = NAME };

	put_address(&entry.arp_pa, "192.0.2.8");
	change(SIOCSARP, &entry);
}

static void step_ethtool(void)
{
	struct ethtool_value off = { .cmd = ETHTOOL_SGRO };

	change(SIOCETHTOOL,
	       &(struct ifreq){ .ifr_name = NAME, .ifr_data = (void *)&off });
}

static void step_netlink(void)
{
	struct ifinfomsg link = {};
	struct message message;

	message_start(&message, RTM_SETLINK, &link, sizeof(link));
	message_put(&message, IFLA_IFNAME, NAME, sizeof(NAME));
	message_put(&message, IFLA_MTU, &(uint32_t){ 1500 }, sizeof(uint32_t));
	errno = message_ask(&message, NETLINK_ROUTE);
	must(!errno, "netlink");
}

static void set(const char *path)
{
	FILE *file = fopen(path, "w");

	must(file && fputs("2", file) >= 0 && !fclose(file), path);
}

static void step_sysfs(void)
{
	set(QUEUE);
}

static void step_relative(void)
{
	must(!chdir("/sys/class"), "chdir");
	must(write(creat("net/" NAME "/tx_queue_len", 0644), "3", 1) == 1,
	     "write");
}

static void step_sysctl(void)
{
	set(SETTING);
}

/* No hook sees these. */
static void step_bare(void)
{
	struct ifreq request = { .ifr_name = NAME, .ifr_mtu = 1400 };

	syscall(SYS_ioctl, socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFMTU,
		&request);
	syscall(SYS_write, syscall(SYS_openat, AT_FDCWD, QUEUE, O_WRONLY), "2",
		1);
	syscall(SYS_write, syscall(SYS_openat, AT_FDCWD, SETTING, O_WRONLY),
		"2", 1);
}

/* For the test to see what ethtool has done. */
static void step_offloads(void)
{
	struct ethtool_value gro = { .cmd = ETHTOOL_GGRO };

	change(SIOCETHTOOL,
	       &(struct ifreq){ .ifr_name = NAME, .ifr_data = (void *)&gro });
	printf("GRO %u\n", gro.data);
}

int main(int argc, char **argv)
{
	static const struct step steps[] = {
		STEP(address),
		STEP(mtu),
		STEP(flags),
		STEP(route),
		STEP(neighbour),
		STEP(ethtool),
		STEP(netlink),
		STEP(sysfs),
		STEP(relative),
		STEP(sysctl),
		STEP(bare),
		STEP(offloads),
		{},
	};

	for (int i = 1; i < argc; i++)
		must(run_step(steps, argv[i]), argv[i]);
	return 0;
}
