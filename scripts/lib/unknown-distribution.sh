# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# All that a file of scripts/distributions may define, with what holds where it does not.
# These are also the answers for a self-built kernel. The kernel is $release.

# The IDs in /etc/os-release of its hosts.
host_ids=
# Its file in scripts/managers, if its package manager has one.
manager=
# The kind of package that its kernels come in, deb or rpm.
package_format=
# "yes" if its drivers are years ahead of the Linux release that its kernels are named after.
backported=

# Is this its kernel? $headers is their folder, which may be missing.
owns_kernel() { return 1; }

# Set the facts that say which build of it $headers and $common are from: package-version,
# source-package for a binary package that holds its source, and kernel-revision.
describe_kernel_package() { :; }

# The Debian packages that may hold its modules. The first that is installed has its version.
kernel_debs() { echo "linux-image-$release"; }

# kernel_dependency FORMAT: what a binary package of ours for it must require.
kernel_dependency() { :; }

headers_package() { if have dpkg-query; then echo "linux-headers-$release"; else echo "kernel-devel for $release"; fi; }

# The package that brings the headers of each new default kernel.
headers_metapackage() { :; }

# PROGRAM:PACKAGE for each that "make install" needs on its hosts, or may need for the source.
tool_packages() { :; }

# What to do if its hosts cannot install those.
tools_advice() { :; }

# The folder that has its compiler and linker, if they are not on the PATH.
compiler_folder() { :; }

# The package to install, if its compiler is not the default one and is not here.
missing_compiler() { :; }

# Where an installed package of its series' source has the tarball, less ".tar.*".
source_tarball() { echo "/usr/src/linux-source-$(fact kernel-version | cut -d . -f 1,2)"; }

# Other files and folders that may be its source. Each must exist.
source_places() { :; }

# is_own_changelog NAME: could the source package of that name have built it?
is_own_changelog() { :; }

# is_plain_build VERSION-RELEASE REVISION: does a tree of that revision have all of its changes?
is_plain_build() { return 1; }

# applies_rpm_patch NAME: do its source rpms always apply that patch to their tarball?
applies_rpm_patch() { return 1; }

# The sentence that tells the user how to get its source.
source_advice() {
	echo "Give --source, or 'source' in $(fact settings-file), the source package or tree that $release was built from."
}

# Can its manager fetch its source? If so, fetch_source sets $fetched or refuses, and
# archive_advice says where source goes when the repositories drop it.
can_fetch() { return 1; }

# Can its manager list the kernels on offer, and download their headers?
can_list_kernels() { return 1; }

# Why this host's modprobe would not load modules of ours into it, if it would not.
modprobe_objection() { :; }

# Its initramfs files, if they do not have the names that initramfs-tools and dracut give.
boot_images() { :; }

# The key and the certificate that DKMS signs with on its hosts, unless told otherwise.
dkms_key_places() { echo /var/lib/dkms/mok.key /var/lib/dkms/mok.pub; }
