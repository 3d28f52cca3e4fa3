# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# For the jobs of install.bats and the others, in the guest. $old and $new are the two kernels.

# shellcheck source=/dev/null
. /lab/facts

apt_get() { apt-get -q -y --no-install-recommends -o Dpkg::Use-Pty=0 -o APT::Sandbox::User=root "$@"; }

# The version of each of those modules, or of the three, in the running kernel, without repeats.
loaded() {
	[ $# -gt 0 ] || set -- mlx5_core mlx5_ib ib_ipoib
	for module; do
		within 60 grep -q live "/sys/module/$module/initstate"
		grep -s mlx5-backport "/sys/module/$module/version" || echo stock
	done | sort -u | xargs
}

# The same for what modprobe would load into a kernel, from / or from an unpacked image.
found() {
	for module in ${3:-mlx5_core mlx5_ib ib_ipoib}; do
		modinfo -b "${2:-/}" -k "$1" -n "$module" >/dev/null || echo missing
		modinfo -b "${2:-/}" -k "$1" -F version "$module" | grep mlx5-backport || echo stock
	done | sort -u | xargs
}

passes_traffic() {
	within 60 test -e /sys/class/net/ib1
	within 60 test -e /dev/infiniband/uverbs1
	pair 18515 'ibv_rc_pingpong -d mlx5_1 -n 20 -c' 'ibv_rc_pingpong -d mlx5_0 -n 20 -c 127.0.0.1'
	lab-ipoib
	tcp_transfer 500000
}

# runs RELEASE VERSION: that kernel has booted with a working set of those modules.
runs() {
	same 'the kernel' "$(uname -r)" "$1"
	same 'what is loaded' "$(loaded)" "$2"
	passes_traffic
}

# says STATUS TEXT COMMAND...
says() {
	wanted=$1 text=$2 got=0
	shift 2
	"$@" >/tmp/said 2>&1 || got=$?
	cat /tmp/said
	same "the exit status of $*" "$got" "$wanted"
	grep -qF -e "$text" /tmp/said || fail "$* did not say '$text'"
}
