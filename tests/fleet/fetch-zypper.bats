#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Source arrives by itself with the real zypper, on a host that is laid out as SUSE's are.

load ../lib/helpers
load ../lib/roots
load ../lib/hosts
load fetch

old=$linux-150600.1 new=$linux-150600.2
source_rpm=/share/binary/kernel-source-$old.1.x86_64.rpm

index='index_rpms /share/binary; gpg -q --batch --yes -u distribution --armor --detach-sign /share/binary/repodata/repomd.xml'

# The packages' versions end in a count of rebuilds, which the kernel's release lacks. As in
# SUSE's, kernel-devel has the Makefiles and include/, and kernel-source has the rest. The
# kernel runs no hook; its script stands in for systemd, which would see /lib/modules change.
setup_file() {
	prepare_host sles zypper createrepo-c rpm gpg gpg-agent openssl
	rm -r "$host/share/source/debian"
	build_stock_from /share/source
	publish "trust_rpms; dkms_rpm
		common=\$(readlink -f /lib/modules/\$K/source)
		for version in $old $new; do
			release=\$version-default tree=/usr/src/linux-\$version
			lay_out_image \$release /tmp/root \$tree-obj
			binary_rpm kernel-default \$version.1 /bin/sh '[ ! -f /etc/systemd/system/mlx5-backport-watch.path ] || { start-job watch; sleep 3; }'

			lay_out_headers \$release /tmp/root\$tree-obj SUSE_KERNEL=y
			sed -i \"s|\$common|\$tree|\" /tmp/root\$tree-obj/Makefile
			binary_rpm kernel-default-devel \$version.1 \"kernel-default-devel = \$version
Requires: kernel-devel = \$version.1\"

			mkdir -p /tmp/root\$tree/include
			ln -s \$common/arch \$common/scripts \$common/tools /tmp/root\$tree
			ln -s \$common/include/* /tmp/root\$tree/include
			(cd /share/source && find drivers fs -name Makefile -exec cp --parents -t /tmp/root\$tree {} +)
			cp \$common/Makefile /tmp/root\$tree
			binary_rpm kernel-devel \$version.1 'multiversion(kernel)'

			mkdir -p /tmp/root\$tree
			(cd /share/source && find drivers fs -type f ! -name Makefile -exec cp --parents -t /tmp/root\$tree {} +)
			binary_rpm kernel-source \$version.1 'multiversion(kernel)'
		done
		$index
		mkdir -p /etc/zypp/repos.d
		printf '[main]\nmultiversion = kernel-default,kernel-default-devel,provides:multiversion(kernel)\n' >/etc/zypp/zypp.conf
		printf '[test]\nbaseurl=dir:/share/binary\nenabled=1\nautorefresh=1\ntype=rpm-md\n' >/etc/zypp/repos.d/test.repo
		rpm -i /share/binary/kernel-default-$old.1.x86_64.rpm"
}

@test "make install does the whole job, and the unit does it after an update, without installing kernel-source" {
	runs "$old-default"
	settings=$(repository_settings)
	make_install
	expect 0 "installing dkms kernel-default-devel=$old" "fetching kernel-source-$old.1" 'building it unpatched'
	same "$(versions)" "$all_ours"
	grep -x 'start --no-block mlx5-backport-watch.path' "$host/share/systemctl"

	release=$new-default
	with_job "zypper -n install kernel-default-devel=$new.1; zypper -n install kernel-default=$new.1"
	job_said 'waiting for the package manager' "fetching kernel-source-$new.1"
	same "$(versions)$(queue)" "$all_ours"
	same "$(repository_settings)" "$settings"
	run ! inside rpm -q kernel-source
}

@test "kernel-source that is unsigned, a stranger's, gone or out of reach is not used; an installed one is" {
	release=$old-default
	inside_sh "rpm -i /share/binary/kernel*-devel-$old.1.*; cp $source_rpm /share/good.rpm"
	publish "rpmsign --delsign $source_rpm; $index"
	run backport_in fetch
	expect 1 'is not signed'
	publish "sign_rpm stranger $source_rpm; $index; echo gpgcheck=0 >>/etc/zypp/repos.d/test.repo"
	run backport_in fetch
	expect 1 'which rpm does not know'
	publish "rm $source_rpm; $index"
	run backport_in fetch
	expect 1 "do not offer kernel-source=$old.1" 'Development Tools'
	inside sed -i 's|dir:/share/binary|http://127.0.0.1:9/|' /etc/zypp/repos.d/test.repo
	run backport_in fetch
	expect 1 'zypper could not fetch' 'Check the network'
	same "$(kept)" ''

	inside rpm -i /share/good.rpm
	run backport_in fetch
	expect 0 "nothing to fetch: $release has its source in /usr/src/linux-$old"
}
