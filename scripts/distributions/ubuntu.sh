# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Ubuntu. Its GA kernels have a linux-source package, as Debian's do. The HWE and cloud
# kernels have only a source package.

. "$top/scripts/distributions/debian.sh"
host_ids=ubuntu

# The middle of "Ubuntu 6.8.0-35.35-generic 6.8.4": the package's version and the flavour.
signed_as() { kernel_option VERSION_SIGNATURE | sed -n 's/^Ubuntu \([^ ]*\).*/\1/p'; }

# A self-built kernel may carry the signature in a copy of its configuration.
owns_kernel() {
	case $(signed_as) in "$(echo "$release" | cut -d - -f 1,2)".*) ;; *) return 1 ;; esac
}

describe_kernel_package() {
	set_fact package-version "$(signed_as | sed 's/\(-[a-z][a-z0-9]*\)*\(-64k\)*$//')"
	case $(signed_as) in *~*) ;; *-generic*) set_fact source-package "linux-source-$(fact kernel-version | cut -d . -f 1,2).0" ;; esac
}

headers_metapackage() { echo linux-headers-generic; }

tool_packages() { echo "$(as_distribution debian tool_packages) bzip2:bzip2 dpkg-source:dpkg-dev"; }

# An HWE kernel's headers name a later gcc than the default, and do not depend on it.
missing_compiler() {
	# shellcheck disable=SC2016
	named_gcc=$(sed -n 's/^CC[[:space:]]*= *$(CROSS_COMPILE)\(gcc-[0-9]*\)$/\1/p' "$(fact headers)/Makefile")
	[ -z "$named_gcc" ] || have "$named_gcc" || echo "$named_gcc"
}

source_tarball() { echo "/usr/src/linux-source-$(fact kernel-version | cut -d . -f 1,2).0"; }

# The kernels of two clouds can have one version.
is_own_changelog() {
	flavour=$(echo "$release" | cut -d - -f 3)
	case $flavour in generic | lowlatency | '') return 0 ;; esac
	case $1 in *"-$flavour"*) ;; *) return 1 ;; esac
}

# As linux-hwe-6.8 or linux-aws. Failing that, a binary package that it builds.
source_name() {
	# shellcheck disable=SC2016
	dpkg-query -W -f '${source:Package}\n' "linux-headers-$release" 2>/dev/null | grep . || echo "linux-headers-$release"
}

fetch_source() {
	[ -z "$(fact source-package)" ] || ! fetch_source_package || return 0
	download_tree "$(source_name)" "$(fact package-version)" ||
		not_fetched "the source package $(source_name) version $(fact package-version)"
}

# Every version would unpack to the same folder, and apt-get leaves one that is there alone.
unpack_advice() { echo "dpkg-source -x ./*_$(fact package-version).dsc linux-source-$release"; }

source_advice() {
	[ -z "$(fact source-package)" ] || { source_package_advice && return; }
	printf '%s\n' "Run '$(fetch_command)'. Or, with deb-src lines in apt's sources: cd /usr/src && apt-get source --download-only $(source_name)=$(fact package-version) && $(unpack_advice)"
}

archive_advice() {
	echo "Launchpad keeps superseded source. With the package ubuntu-dev-tools: cd /usr/src && pull-lp-source --download-only $(source_name) $(fact package-version) && $(unpack_advice)"
}

dkms_key_places() { echo /var/lib/shim-signed/mok/MOK.priv /var/lib/shim-signed/mok/MOK.der; }
