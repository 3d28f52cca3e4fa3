# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The jobs of selftest that only look at a card, whose folder in sysfs is $card.

# Errors of the link or of the driver's own queues. Those that another program or host can cause,
# such as a QP's retries, and errors that the link corrects, rise on a sound host too.
ethtool_errors='rx_wqe_err|tx_cqe_err|tx_recover|rx_recover|ch_eq_rearm|rx_crc_errors_phy|rx_symbol_err_phy|tx_errors_phy|link_down_events_phy|[rt]x_pci_signal_integrity'
port_errors='symbol_error link_error_recovery link_downed port_rcv_errors local_link_integrity_errors excessive_buffer_overrun_errors'

value() { cat "$1" 2>/dev/null || :; }

# Sets $rdma to the folder of the card's RDMA device, if it has one.
find_rdma() {
	set -- "$card"/infiniband/*
	rdma=$1
	[ -d "$rdma" ]
}

# The card's interfaces in this namespace, but for an e-switch's representors.
interfaces() {
	for folder in "$card"/net/*; do
		case $(value "$folder/phys_port_name") in pf[0-9]* | c[0-9]*pf*) continue ;; esac
		[ ! -d "$folder" ] || printf '%s\n' "${folder##*/}"
	done
}

describe_card() {
	device=$(value "$card/device") link='' firmware=''
	if find_rdma; then
		echo "device: ${rdma##*/}"
		link=$(value "$rdma/ports/1/link_layer") firmware=$(value "$rdma/fw_ver")
	fi
	first=$(interfaces | head -n 1)
	[ -n "$link" ] || [ -z "$first" ] || link=Ethernet
	[ -n "$firmware" ] || firmware=$(ethtool -i "$first" | sed -n 's/^firmware-version: \([^ ]*\).*/\1/p')
	printf '%s\n' "pci_id: 15b3:${device#0x}" "model: $(field "${device#0x}" "$top/scripts/selftest/models")" \
		"board: $(value "$rdma/board_id")" "firmware: $firmware" "link: $link"
}

job_note_card() { keep about describe_card; }

job_driver() {
	[ -d "/sys/bus/pci/drivers/mlx5_core/${card##*/}" ] || verdict fail "no driver is bound to it. See 'dmesg' for the cause"
	for part in "$card"/mlx5_core.eth.* "$card"/mlx5_core.rdma.*; do
		case $part in *.rdma.*) [ -d /sys/module/mlx5_ib ] || continue ;; esac
		[ ! -d "$part" ] || [ -L "$part/driver" ] || verdict fail "no driver is bound to its part ${part##*/}. See 'dmesg' for the cause"
	done
	# These folders are there even if what they hold is in another namespace.
	if [ -d "$card/net" ] || [ -d "$card/infiniband" ]; then verdict pass "the drivers have set it up"; fi
	[ ! -e "$card/physfn" ] || verdict skip "this virtual function has no interface and no RDMA device"
	verdict fail "it has no interface and no RDMA device. See 'dmesg', and whether mlx5_ib is loaded"
}

# Network managers set every port up, so that alone does not show that one is meant to have a link.
is_configured() {
	folder=/sys/class/net/$1
	[ $(($(value "$folder/flags") & 1)) -eq 1 ] || return 1
	set -- "$1" "$folder"/upper_*
	[ -e "$2" ] || [ "$(value "$folder/carrier_up_count")" != 0 ] || [ -n "$(ip -o address show dev "$1" scope global)" ]
}

job_ports() {
	have ip || verdict skip "it needs ip. Install the package iproute2, or iproute"
	up='' state='' physical='' lid=''
	! find_rdma || state=$(value "$rdma/ports/1/state") physical=$(value "$rdma/ports/1/phys_state") lid=$(value "$rdma/ports/1/lid")
	interfaces >names
	while IFS= read -r interface; do
		is_configured "$interface" || continue
		[ "$(value "/sys/class/net/$interface/carrier")" = 1 ] || verdict fail "$interface is configured, but its link is down"
		up="$up${up:+, }$interface"
	done <names
	case ${state#*: }/${physical#*: } in
	ACTIVE*) up="$up${up:+, }the RDMA port" ;;
	INIT/LinkUp | ARMED/LinkUp) verdict fail "the port has a link, but no subnet manager has made it active" ;;
	/*) ! find_rdma || verdict fail "the driver cannot tell the state of the RDMA port" ;;
	*)
		[ $((${lid:-0})) -eq 0 ] || [ $((lid)) -ge $((0xc000)) ] || verdict fail "the RDMA port has been given a LID, but its link is down"
		[ -z "$up" ] || [ -d "$rdma/ports/2" ] || verdict fail "$up has a link, but the RDMA port is not active"
		;;
	esac
	[ -n "$up" ] || verdict skip "no port of it is configured here"
	verdict pass "these are up: $up"
}

# A line for each counter: its interface or device, its name and its value.
read_counters() {
	interfaces | while IFS= read -r interface; do
		printf '%s\n' "$interface carrier_down_count $(value "/sys/class/net/$interface/carrier_down_count")"
		ethtool -S "$interface" | OWNER=$interface awk -F ':? +' -v wanted="^($ethtool_errors)\$" '$2 ~ wanted { print ENVIRON["OWNER"], $2, $3 }'
	done
	# Some functions' firmware refuses these, and the driver logs each try.
	! find_rdma || for counter in $port_errors; do
		[ ! -e port-counters.lacking ] || break
		count=$(cat "$rdma/ports/1/counters/$counter") || : >port-counters.lacking
		printf '%s\n' "${rdma##*/} $counter $count"
	done
}

job_note_counters() { keep counters.before read_counters; }

job_counters() {
	after note-counters
	[ -e counters.before ] || verdict fail "they could not be read in time at the start"
	read_counters >counters.after
	found=$(awk '
		NF != 3 || $3 !~ /^[0-9]+$/ { next }
		FILENAME == ARGV[1] { before[$1, $2] = $3; next }
		($1, $2) in before && ++count && $3 > before[$1, $2] { risen = risen ", " $2 " of " $1 " by " $3 - before[$1, $2] }
		END { print count + 0, substr(risen, 3) }' counters.before counters.after)
	[ -z "${found#* }" ] || verdict fail "these rose meanwhile: ${found#* }"
	[ "${found%% *}" -gt 0 ] || verdict skip "it shows no error counter here"
	verdict pass "none of ${found%% *} error counters rose$(have ethtool || echo '; with ethtool there would be more')"
}

job_health() {
	after ../host/note-reporters ../host/reread-reporters
	have devlink || verdict skip "it needs devlink. Install the package iproute2, or iproute"
	[ ! -e ../host/reporters.lacking ] || verdict skip "devlink cannot list the health reporters"
	{ [ -e ../host/reporters.before ] && [ -e ../host/reporters.after ]; } || verdict fail "devlink did not answer in time"
	# Later kernels have the reporters of an interface on a device of their own.
	found=$(awk -v ours=" ${card##*/} $(cd "$card" && echo mlx5_core.*) " '
		!index(ours, " " $1 " ") { next }
		FILENAME == ARGV[1] { before[$1, $2] = $4; next }
		{ count++; earlier += $4; reporter = $2; sub(/.*:/, "", reporter) }
		$3 != "healthy" { trouble = trouble ", " reporter " is in the state " $3; next }
		$4 > before[$1, $2] + 0 { trouble = trouble ", " reporter " reported an error meanwhile" }
		END { print count + 0, earlier + 0, substr(trouble, 3) }' ../host/reporters.before ../host/reporters.after)
	count=${found%% *} found=${found#* }
	[ -z "${found#* }" ] || verdict fail "the reporter ${found#* }. See 'devlink health'"
	[ "$count" -gt 0 ] || verdict skip "this kernel has no health reporter for it"
	[ "${found%% *}" -eq 0 ] || verdict pass "its $count reporters are healthy, after ${found%% *} earlier errors"
	verdict pass "its $count reporters are healthy"
}
