# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Choosing among the files of scripts/distributions. Each overrides a part of
# unknown-distribution.sh, which says what its names mean. A kernel has its own
# distribution, which may not be the host's: hosts run other people's kernels.

# use_distribution NAME: from here on, answer as that one. An empty name is none.
use_distribution() {
	. "$top/scripts/lib/unknown-distribution.sh"
	# shellcheck source=/dev/null
	[ -z "$1" ] || . "$top/scripts/distributions/$1.sh"
}

# as_distribution NAME COMMAND...
as_distribution() (
	use_distribution "$1"
	shift
	"$@"
)

# distributions_where COMMAND...: the names of those for which it succeeds.
distributions_where() {
	for distribution_file in "$top"/scripts/distributions/*.sh; do
		distribution_file=${distribution_file##*/}
		! as_distribution "${distribution_file%.sh}" "$@" || echo "${distribution_file%.sh}"
	done
}

# every_distribution COMMAND...: what it prints for each.
every_distribution() {
	for distribution_file in "$top"/scripts/distributions/*.sh; do
		distribution_file=${distribution_file##*/}
		as_distribution "${distribution_file%.sh}" "$@"
	done
}

# That of the kernel $release, from its name and from $headers, which may be missing.
kernel_distribution() { distributions_where owns_kernel | sed 1q; }

has_host_id() { has_word "$1" "$host_ids"; }

# That of the host's ID, or else of the first that it says it is like.
host_distribution() {
	for host_id in $(for os_key in ID ID_LIKE; do sed -n "s/^$os_key=//p" /etc/os-release; done 2>/dev/null | tr -cs 'a-z0-9._-' ' '); do
		distributions_where has_host_id "$host_id"
	done | sed 1q
}

# of_host COMMAND...
of_host() { as_distribution "$(host_distribution)" "$@"; }

# Without its headers, a kernel that its name does not give away is taken for the host's.
likely_distribution() { { kernel_distribution && host_distribution; } | sed 1q; }

host_manager() (use_distribution "$(host_distribution)" && echo "$manager")

# use_manager NAME: one of scripts/managers.
use_manager() {
	[ -n "$1" ] || refuse "this host has no package manager that $name can fetch with. Give 'install' the source with --source."
	# shellcheck source=/dev/null
	. "$top/scripts/managers/$1.sh"
}

# How the operator runs us, also from a checkout that is not installed yet.
our_command() { if have "$name"; then echo "$name"; else shell_word "$(readlink -f -- "$top/scripts/$name")"; fi; }
fetch_command() { printf '%s\n' "$(our_command) fetch --kernel $release"; }
install_command() { printf '%s\n' "$(our_command) install --kernel $release --source"; }

# kernel_option SYMBOL: like config, for a kernel whose facts are not known yet.
kernel_option() { sed -n "s/^CONFIG_$1=//p" "$headers/include/config/auto.conf" 2>/dev/null | tr -d '"'; }

# The version of the Debian package that has the modules of $release, less the mark of a
# rebuild with no change of source.
kernel_package_version() {
	for kernel_deb in $(kernel_debs); do
		dpkg_version "$kernel_deb"
	done | sed 's/+b[0-9]*$//; q'
}

# kernel_package_is VERSION: true unless dpkg knows it to be another.
kernel_package_is() {
	case $(kernel_package_version) in '' | "$1") ;; *) [ -z "$1" ] ;; esac
}
