# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Both events for a rule whose fields are at their full width.

for event in mlx5_fs_add_fg mlx5_fs_set_fte; do
	echo 1 >"/sys/kernel/tracing/events/mlx5/$event/enable"
done
probe flow-fields

# printed EVENT: the fields in its record.
printed() { sed -n "s/.* $1: .*\[outer\] //p" /sys/kernel/tracing/trace | xargs; }

# fields ADDRESSES GRE-PROTOCOL: what to expect there.
fields() {
	echo "$1 ethertype=ffff ip_protocol=ff tcp_flags=1ff tcp_sport=65535 tcp_dport=65535" \
		'udp_sport=65535 udp_dport=65535 first_vid=0fff first_prio=7 first_cfi=1 ip_dscp=3f ip_ecn=3' \
		'cvlan_tag=1 svlan_tag=1 frag=1 [misc] gre_key=4294967295 source_sqn=16777215' \
		'outer_second_prio=7 outer_second_cfi=1 outer_second_vid=4095 outer_second_cvlan_tag=1' \
		"outer_second_svlan_tag=1 gre_protocol=$2 outer_ipv6_flow_label=fffff"
}
