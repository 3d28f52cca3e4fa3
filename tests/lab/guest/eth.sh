# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the cases on Ethernet ports, in the guest: ". /lab/eth.sh".
# shellcheck source=tests/lab/guest/lib.sh
. /lab/lib.sh

# on_both ETHTOOL-OPTION SETTING...
on_both() {
	option=$1
	shift
	ethtool "$option" eth0 "$@" >/dev/null
	far ethtool "$option" eth1 "$@" >/dev/null
}

# statistic NAME: one of the first port's, from ethtool. far_statistic is for the second.
statistic() { ethtool -S eth0 | sed -n "s/^ *$1: //p"; }
far_statistic() { far ethtool -S eth1 | sed -n "s/^ *$1: //p"; }

# rises 'COMMAND THAT PRINTS A NUMBER' COMMAND...: the number must be higher afterwards.
# stays is the opposite.
rises() { compare_after -gt "$@" || fail "'$gauge' stayed at $before"; }
stays() { compare_after -eq "$@" || fail "'$gauge' went from $before to $after"; }
compare_after() {
	relation=$1 gauge=$2
	shift 2
	before=$($gauge)
	"$@" || fail "$* failed"
	after=$($gauge)
	test "$after" "$relation" "$before"
}

# reaches ADDRESS [PING-OPTION]...
reaches() { ping -q -c 1 -W 2 "$@" >/dev/null; }

# datagrams PORT COUNT: send UDP to the second port, each from another source port.
datagrams() {
	bash -c 'for ((i = 0; i < $2; i++)); do echo hello >/dev/udp/10.0.0.2/"$1"; done' - "$1" "$2"
	# This one comes back, so those before it have arrived.
	reaches 10.0.0.2
}

# roce_gid PORT ADDRESS-PATTERN [VERSION]: the index of that GID.
roce_gid() {
	ibv_devinfo -v -d "mlx5_$1" | sed -n "s/^.*GID\[ *\([0-9]*\)\]:[[:space:]]*$2, RoCE v${3:-2}\$/\1/p" | grep .
}

# add_vlan ID [PROTOCOL]: on both ports, with 10.0.ID.1 and 10.0.ID.2.
add_vlan() {
	modprobe 8021q
	vlan_commands "$1" "${2:-802.1q}" eth0 1 | ip -batch -
	vlan_commands "$1" "${2:-802.1q}" eth1 2 | far ip -batch -
}
vlan_commands() {
	printf '%s\n' "link add link $3 name vlan$1 type vlan protocol $2 id $1" \
		"address add 10.0.$1.$4/24 dev vlan$1" "link set vlan$1 up"
}

# far_function FUNCTION...: run one of these helpers in the second port's namespace.
far_function() { far sh -c '. /lab/eth.sh; "$@"' - "$@"; }

# recoveries REPORTER: how often that devlink health reporter has recovered.
recoveries() { devlink -j health | jq --arg name "$1" '[.health[][] | select(.reporter == $name).recover] | add'; }
recovered() { [ "$(recoveries "$1")" -ge "$2" ]; }
works() { within 30 reaches 10.0.0.2 && tcp_transfer 300000; }
