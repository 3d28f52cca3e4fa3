#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# How reload reads the tools' output, for what the model of the card cannot show.

load ../lib/helpers

export NAMESPACE=- INTERFACES=$'eth0 port 0000:03:00.0 0 2\nbond0 above - - 5'

# read_with PART...: the kind and the command of each line, and what is not compared.
read_with() {
	local part files=()
	for part in lines "$@"; do files+=(-f "$top/scripts/reload/$part.awk"); done
	awk "${files[@]}" | cut -f 2,4,5 | tr '\t' '|'
}

# rss_table <ENTRIES: as ethtool -x prints it.
rss_table() { awk 'BEGIN { print "= eth0 -x" } NR % 8 == 1 { printf "%s%5d:", (NR > 1 ? "\n" : ""), NR - 1 } { printf " %5d", $1 } END { print "" }'; }

# The table that ethtool makes of those words, with 128 entries.
table_of() {
	awk -v words="$*" 'BEGIN {
		count = split(words, word, " ")
		start = word[1] == "start" ? word[2] : 0
		for (i = 2; word[1] == "weight" && i <= count; i++)
			sum += word[i]
		for (i = 0; i < 128; i++) {
			while (sum && i >= int(128 * reached / sum))
				reached += word[1 + ++queue]
			print (sum ? queue - 1 : start + i % word[count])
		}
	}'
}

@test "property: a table that ethtool can make is made again, and any other is refused" {
	RANDOM=20
	for _ in {1..40}; do
		words="start $((RANDOM % 5)) equal $((RANDOM % 63 + 1))"
		((RANDOM % 2)) || words="weight $((RANDOM % 4)) $((RANDOM % 9 + 1)) $((RANDOM % 3)) $((RANDOM % 7))"
		line=$(table_of "$words" | rss_table | read_with ethtool)
		line=${line#set|ethtool -X eth0 }
		same "$(table_of "${line%|}")" "$(table_of "$words")"
	done
	[[ $({ table_of equal 4 | sed 127q && echo 0; } | rss_table | read_with ethtool) == 'refuse|The RSS table of eth0'* ]]
}

@test "property: a mask is dropped only if it ignores the whole field" {
	RANDOM=21
	for mask in 0xffff 0xff 0xfff 0x0 $(for _ in {1..20}; do printf '0x%x\n' $((RANDOM * 2)); done); do
		kept=" dst-port 256 m $mask"
		[ "$mask" != 0xffff ] || kept=
		same "$(printf '= eth0 -n\nFilter: 7\n\tRule Type: TCP over IPv4\n\tTOS: 0x0 mask: 0xff\n\tDest port: 256 mask: %s\n\tAction: Drop\n' "$mask" | read_with rules)" \
			"set|ethtool -N eth0 flow-type tcp4$kept action -1 loc 7|"
	done
	[[ $(printf '= eth0 -n\nFilter: 1\n\tRule Type: Raw IPv4\n\tRSS Context ID: 1\n\tAction: Direct to queue 0\n' | read_with rules) == \
		"refuse|The flow rule 1 of eth0 has 'RSS Context ID: 1'"* ]]
}

@test "a class that ETS does not schedule gets no share, and what the firmware's DCBX sets is only awaited" {
	ets=$'= eth0 ets\ntc-bw 0:30 1:100 2:100 3:70 4:100 5:100 6:100 7:100\ntc-tsa 0:ets 1:strict 3:ets'
	line='dcb ets set dev eth0 tc-tsa 0:ets 1:strict 3:ets tc-bw 0:30 1:0 2:0 3:70 4:0 5:0 6:0 7:0|'
	same "$(read_with dcb <<<$'= eth0 dcbx\nhost cee ieee \n'"$ets")" $'set|dcb dcbx set dev eth0 host cee ieee|\n'"set|$line"
	same "$(read_with dcb <<<$'= eth0 dcbx\ncee ieee \n'"$ets")" $'set|dcb dcbx set dev eth0|\n'"wait|$line"
}

@test "routes: leases are awaited, daemons' are left, gateways come last, and NetworkManager's metrics are not compared" {
	same "$(NUMBERED=yes read_with routes <<-'END'
		2: eth0    inet 10.0.0.1/24 scope global eth0\       valid_lft forever preferred_lft forever
		-4
		default via 10.0.0.254 dev eth0 proto dhcp src 10.0.0.1 metric 101
		10.1.0.0/16 via 10.0.0.2 dev eth0 proto bird
		10.2.0.0/16 dev eth0 scope link metric 5 linkdown
		10.3.0.0/16 dev eth9 scope link
		10.4.0.0/16 dev eth9 scope link src 10.0.0.1
	END
	)" "$(printf '%s\n' 'set|ip -4 route append 10.2.0.0/16 dev eth0 scope link metric 5|' \
		'set|ip -4 route append 10.4.0.0/16 dev eth9 scope link src 10.0.0.1|' \
		'wait|ip -4 route append default via 10.0.0.254 dev eth0 proto dhcp src 10.0.0.1| metric 101')"
}

@test "what is on a bond stays, Open vSwitch counts as affected, and a bridge's own port is refused" {
	same "$(PORTS=$'eth0 a 0\neth1 b 0' awk -f "$top/scripts/reload/links.awk" -f "$top/scripts/reload/affected.awk" <<-'END' | cut -d ' ' -f 1,2 | sort | xargs
		2: eth0: <UP> mtu 1500 master bond0 state UP\    link/ether 02:00:00:00:00:01 \    bond_slave state ACTIVE
		3: eth1: <UP> mtu 1500 master br0 state UP\    link/ether 02:00:00:00:00:02 \    bridge_slave state forwarding
		4: eth2: <UP> mtu 1500 state UP\    link/ether 02:00:00:00:00:03 \    alias not master br0 \ vlan
		5: bond0: <UP> mtu 1500 master ovs-system state UP\    link/ether 02:00:00:00:00:01 \    bond mode 802.3ad \    openvswitch_slave
		6: ovs-system: <> mtu 1500 state DOWN\    link/ether 02:00:00:00:00:06 \    openvswitch addrgenmode eui64
		7: br-ex: <UP> mtu 1500 state UP\    link/ether 02:00:00:00:00:07 \    openvswitch addrgenmode eui64
		8: br0: <UP> mtu 1500 state UP\    link/ether 02:00:00:00:00:08 \    bridge forward_delay 1500
		9: mac0@bond0: <UP> mtu 1500 state UP\    link/ether 02:00:00:00:00:09 \    macvlan mode bridge
	END
	)" 'bond0 above br-ex above br0 above eth0 port eth1 port mac0 above ovs-system above refuse eth1'
}

@test "only a connection with no process, from an affected address, is the kernel's" {
	run read_with connections <<-'END'
		5: bond0    inet 10.0.0.1/24 scope global bond0
		5: bond0    inet6 fd00::1/64 scope global

		0 0 10.0.0.1:22 10.0.0.9:5000 users:(("sshd",pid=1,fd=4))
		0 0 10.0.9.1:700 10.0.9.9:2049
		0 0 [::ffff:10.0.0.1]:701 [::ffff:10.0.0.9]:2049
		0 0 [fd00::1]%bond0:702 [fd00::9]:4420
	END
	same "$(grep -oE ':70[0-9]' <<<"$output" | xargs)" ':701 :702'
}

@test "switchdev mode is refused, but not on another driver's device" {
	same "$(CARDS=0000:03:00.0 read_with devlink <<<$'pci/0000:03:00.0: mode switchdev inline-mode none\npci/0000:04:00.0: mode switchdev' | cut -d ' ' -f 1)" \
		'refuse|pci/0000:03:00.0'
}
