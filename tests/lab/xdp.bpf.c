// SPDX-License-Identifier: GPL-2.0
/* An XDP program for the Ethernet cases. The port of a UDP datagram in IPv4 picks its fate. */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

enum { PORT_DROP = 9001, PORT_BOUNCE, PORT_REDIRECT };

#pragma pack(push, 1)
struct headers {
	struct ethhdr link;
	struct iphdr ip;
	struct udphdr udp;
};

#pragma pack(pop)

/* Swapping the two addresses leaves both checksums right. The ports stay as they are. */
static __always_inline void turn_round(struct headers *packet)
{
	struct headers old = *packet;

	__builtin_memcpy(packet->link.h_dest, old.link.h_source, ETH_ALEN);
	__builtin_memcpy(packet->link.h_source, old.link.h_dest, ETH_ALEN);
	packet->ip.saddr = old.ip.daddr;
	packet->ip.daddr = old.ip.saddr;
}

SEC("xdp")
int by_port(struct xdp_md *context)
{
	struct headers *packet = (void *)(long)context->data;

	if ((void *)(packet + 1) > (void *)(long)context->data_end ||
	    packet->link.h_proto != bpf_htons(ETH_P_IP) || packet->ip.protocol != IPPROTO_UDP)
		return XDP_PASS;

	switch (bpf_ntohs(packet->udp.dest)) {
	case PORT_DROP:
		return XDP_DROP;
	case PORT_BOUNCE:
		turn_round(packet);
		return XDP_TX;
	case PORT_REDIRECT:
		turn_round(packet);
		return bpf_redirect(context->ingress_ifindex, 0);
	default:
		return XDP_PASS;
	}
}

char program_license[] SEC("license") = "GPL";
