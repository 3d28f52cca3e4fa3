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

source_tarball() { echo "/usr/src/linux-source-$(fact kernel-version | cut -d . -f 1,2).0"; }

# The kernels of two clouds can have one version.
is_own_changelog() {
	flavour=$(echo "$release" | cut -d - -f 3)
	case $flavour in generic | lowlatency | '') return 0 ;; esac
	case $1 in *"-$flavour"*) ;; *) return 1 ;; esac
}

source_advice() {
	[ -z "$(fact source-package)" ] || { source_package_advice && return; }
	echo "With deb-src lines in apt's sources, get it with: cd /usr/src && apt-get source linux-modules-$release=$(fact package-version)"
}

dkms_key_places() { echo /var/lib/shim-signed/mok/MOK.priv /var/lib/shim-signed/mok/MOK.der; }
