#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Source arrives by itself with the real dnf and rpm, on a host that is laid out as RHEL's rebuilds are.

load ../lib/helpers
load ../lib/roots
load ../lib/hosts
load fetch

old=$linux-1.el9 new=$linux-2.el9
srpm=/share/srpms/kernel-$old.src.rpm

setup_file() {
	prepare_host almalinux dnf dnf-plugins-core createrepo-c rpm gpg gpg-agent openssl apt-utils
	echo 'ID_LIKE="rhel centos fedora"' >>"$host/upper/etc/os-release"
	publish "trust_rpms; dkms_rpm
		for version in $old $new; do
			release=\$version.x86_64
			lay_out_image \$release /tmp/root /usr/src/kernels/\$release
			binary_rpm kernel \$version /bin/sh \"hook=/etc/kernel/install.d/39-mlx5-backport.install
				[ ! -x \\\$hook ] || { \\\$hook add \$release; sleep 3; }\"
			lay_out_headers \$release /tmp/root/usr/src/kernels/\$release
			binary_rpm kernel-devel \$version \"kernel-devel-uname-r = \$release, installonlypkg(kernel)\"
			source_rpm kernel \$version
		done
		index_rpms /share/binary /share/srpms
		mkdir -p /etc/yum.repos.d /etc/dnf/vars
		echo 9 >/etc/dnf/vars/releasever
		sed -i '/^enabled/s/=.*/= 0/' /etc/dnf/plugins/local.conf
		printf '[%s]\nname=test\nbaseurl=file:///share/%s\nenabled=%s\ngpgcheck=1\nskip_if_unavailable=0\n' \
			baseos binary 1 baseos-source srpms 0 >/etc/yum.repos.d/test.repo
		rpm -i /share/binary/kernel-$old.x86_64.rpm"
}

# A host with our hooks, and a new kernel that waits for its source.
waiting() {
	runs "$old.x86_64"
	if [ -d "$BATS_FILE_TMPDIR/installed" ]; then
		rm -r "$host" && cp -a "$BATS_FILE_TMPDIR/installed" "$host"
	else
		inside rpm -i /share/binary/{dkms-3-1,"kernel-devel-$old"}.x86_64.rpm
		backport_in install --source "$srpm"
		cp -a "$host" "$BATS_FILE_TMPDIR/installed"
	fi
	[ $# -eq 0 ] || use_settings "$@"
	run inside rpm -i /share/binary/kernel{,-devel}-"$new".x86_64.rpm
	expect 0 "$new.x86_64 keeps the stock driver"
	release=$new.x86_64
}

# bats test_tags=quick
@test "make install does the whole job, the unit does it after an update, and make uninstall takes the unit away" {
	runs "$old.x86_64"
	settings=$(repository_settings) units=$(inside find /etc/systemd)
	make_install
	expect 0 "installing dkms kernel-devel-uname-r = $release" "fetching kernel-$old.src.rpm" "for $release"
	same "$(versions)" "$all_ours"

	run with_job "dnf -y install kernel-$new kernel-devel-$new"
	expect 0 'mlx5-backport-fetch.service will fetch the source'
	release=$new.x86_64
	job_said 'waiting for the package manager' "fetching kernel-$new.src.rpm" "installed mlx5_core, mlx5_ib, ib_ipoib for $release"
	same "$(versions)" "$all_ours"
	same "$(status_of '.kernels[0] | "\(.proof) \(.problem)"')$(queue)" 'package null'
	grep -e "--what=shutdown --mode=block .* fetched $release" "$host/share/inhibit"
	same "$(repository_settings)" "$settings"

	inside make -s -C /checkout uninstall
	same "$(inside find /etc/systemd | sort)" "$(sort <<<"$units")"
	grep -x 'stop --no-block mlx5-backport-fetch.timer mlx5-backport-fetch.service' "$host/share/systemctl"
	same "$(tail -n 2 "$host/share/systemctl" | xargs)" 'stop --no-block mlx5-backport-watch.path mlx5-backport-watch.service daemon-reload'
}

# refused SCRIPT TEXT: after that change to the source rpm, it is not fetched.
refused() {
	publish "cp /share/good.rpm $srpm; $1; index_rpms /share/srpms"
	run backport_in fetch
	expect 1 "${@:2}"
	same "$(kept)" ''
}

# bats test_tags=quick
@test "a source rpm that is unsigned, a stranger's or changed is refused, whatever gpgcheck says" {
	release=$old.x86_64
	inside_sh "rpm -i /share/binary/kernel-devel-$old.x86_64.rpm; cp $srpm /share/good.rpm
		sed -i 's|gpgcheck=1|gpgcheck=0\ngpgkey=file:///share/stranger.asc|' /etc/yum.repos.d/test.repo"
	refused "rpmsign --delsign $srpm" 'is not signed'
	refused "rpmsign --delsign $srpm; sign_rpm stranger $srpm" 'which rpm does not know' 'rpmkeys --import'
	refused "printf changed | dd of=$srpm bs=1 seek=100000 conv=notrunc" 'has changed since it was signed'
}

@test "a signed rpm of another kernel does not pass for the one that the index names" {
	release=$old.x86_64
	inside rpm -i "/share/binary/kernel-devel-$old.x86_64.rpm"
	publish "rm $srpm; mv /share/srpms/kernel-$new.src.rpm $srpm
		createrepo_c -q --no-database --general-compress-type gz --simple-md-filenames /share/srpms
		zcat /share/srpms/repodata/primary.xml.gz | sed 's/rel=\"2.el9\"/rel=\"1.el9\"/' >/tmp/primary.xml
		modifyrepo_c --mdtype primary /tmp/primary.xml /share/srpms/repodata"
	run backport_in fetch
	expect 1 "gave kernel-$new for kernel-$old"
}

@test "fetch gets past a kernel that is held back, a signed index and another repository that is down, once" {
	release=$old.x86_64
	inside_sh "rpm -i /share/binary/kernel-devel-$old.x86_64.rpm; echo 'exclude=kernel*' >>/etc/dnf/dnf.conf
		printf '[other]\nname=other\nbaseurl=file:///nowhere\nskip_if_unavailable=0\n' >/etc/yum.repos.d/other.repo"
	publish "gpg -q --batch -u distribution --armor --detach-sign /share/srpms/repodata/repomd.xml
		printf '%s\n' repo_gpgcheck=1 gpgkey=file:///share/distribution.asc >>/etc/yum.repos.d/test.repo"
	run backport_in fetch
	expect 0 "fetched the source of $release"
	run backport_in fetch
	expect 0 "nothing to fetch: $release has its source in /var/lib/mlx5-backport/source/$release.tar.gz"
	run as_nobody mlx5-backport fetch --kernel "$release"
	expect 1 'needs root'
}

@test "offline, and then with the source gone, the stock driver stays and status says why; a later run succeeds" {
	waiting
	inside sed -i.good 's|file:///share/srpms|http://127.0.0.1:9/|' /etc/yum.repos.d/test.repo
	fetch_job
	run backport_in status
	expect 1 "dnf could not fetch kernel-$new.src.rpm" 'Curl error' 'Check the network' 'will try by itself'

	publish "mv /etc/yum.repos.d/test.repo.good /etc/yum.repos.d/test.repo
		mv /share/srpms/kernel-$new.src.rpm /share; index_rpms /share/srpms"
	fetch_job
	run backport_in status
	expect 1 "do not offer kernel-$new.src.rpm" 'in /usr/src'
	same "$(versions)$(queue)" "$all_stock$release"
	# Nothing has changed, so the next hook neither builds nor forgets the reason.
	run inside "$scripts/host-hook" retry
	same "$output" ''

	publish "mv /share/kernel-$new.src.rpm /share/srpms; index_rpms /share/srpms"
	program systemd-inhibit 'echo "Failed to connect to bus" >&2; exit 1'
	fetch_job
	same "$(versions)$(queue)" "$all_ours"
}

@test "fetch = no starts nothing and empties the queue, and a source rpm in /usr/src is then noticed" {
	waiting 'fetch = no'
	same "$(queue)" ''
	run ! grep fetch "$host/share/systemctl"
	run backport_in status
	expect 1 "mlx5-backport fetch --kernel $release"
	expect_no 'by itself'

	inside_sh 'mkdir /var/lib/mlx5-backport/fetch; : >/var/lib/mlx5-backport/fetch/$K'
	fetch_job
	same "$(queue) $(kept)" " $old.x86_64.tar.gz"

	inside cp "/share/srpms/kernel-$new.src.rpm" /usr/src
	inside "$scripts/host-hook" retry
	same "$(versions)" "$all_ours"
}

# stop_job_in PROGRAM: signal the job alone, as KillMode=mixed does, once it runs PROGRAM.
stop_job_in() {
	wrap "$1" ': >/share/reached; sleep 3; exec $real "$@"'
	run inside sh -c "$scripts/unit-job fetch & until [ -f /share/reached ] || ! kill -0 \$!; do sleep 0.1; done; kill \$!; wait \$!"
	inside rm "/usr/local/sbin/$1" /share/reached
}

@test "a stop ends a download and leaves it in the queue, but waits for an install" {
	waiting
	stop_job_in dnf
	expect 143
	same "$(versions)$(queue)" "$all_stock$release"
	stop_job_in depmod
	expect 143 "for $release"
	same "$(versions)$(queue)" "$all_ours"
	same "$(inside find /var/tmp -name 'mlx5-backport.*')" ''
}

@test "a kernel that is removed leaves the queue, and an old spare gets one try" {
	waiting
	inside /etc/kernel/install.d/39-mlx5-backport.install remove "$release"
	same "$(queue)" ''
	inside /etc/kernel/install.d/39-mlx5-backport.install add "$release"
	same "$(queue)" "$release"
	inside_sh "rm -r /share/srpms/*; mkdir /lib/modules/9.9"
	program uname '[ "$1" = -r ] && echo 9.9 || exec /bin/uname "$@"'
	fetch_job
	same "$(queue)" ''
}

@test "make install says where dkms comes from, and where Fedora keeps old source" {
	runs "$old.x86_64"
	publish 'mv /share/binary/dkms-* /share; index_rpms /share/binary'
	make_install
	expect 2 'dnf could not install dkms' EPEL

	runs "$linux-200.fc41.x86_64"
	publish "rpm -i /share/dkms-*; echo ID=fedora >/etc/os-release
		lay_out_image $release / /usr/src/fedora; lay_out_headers $release /usr/src/fedora"
	make_install
	expect 2 'do not offer' "koji download-build --arch=src kernel-$linux-200.fc41"
}

@test "Oracle UEK: its own headers, source rpm and gcc-toolset, and the dependency of a binary rpm" {
	version=$linux-3.el9uek
	runs "$version.x86_64"
	publish "printf 'ID=\"ol\"\nID_LIKE=\"fedora\"\n' >/etc/os-release
		lay_out_image $release / /usr/src/kernels/$release
		lay_out_headers $release /tmp/root/usr/src/kernels/$release GCC_VERSION=140201
		binary_rpm kernel-uek-devel $version headers
		bin=/tmp/root/opt/rh/gcc-toolset-14/root/usr/bin
		mkdir -p \$bin
		for tool in gcc gcc-12; do
			printf '#!/bin/sh\n: >/share/toolset-ran; exec /usr/bin/gcc \"\$@\"\n' >\$bin/\$tool
			chmod +x \$bin/\$tool
		done
		binary_rpm gcc-toolset-14-gcc 14-1 compiler
		source_rpm kernel-uek $version
		mv /share/srpms/kernel-uek-* /share/binary
		index_rpms /share/binary"
	make_install
	expect 0 "kernel-uek-devel-$release" 'installing gcc-toolset-14-gcc' "fetching kernel-uek-$version.src.rpm"
	same "$(versions)" "$all_ours"
	[ -f "$host/share/toolset-ran" ]

	backport_in package --out /share/out
	inside_sh 'rpm -qp --requires /share/out/*.rpm' | grep -x "kernel-uek-uname-r = $release"
	inside rpm -e gcc-toolset-14-gcc
	run backport_in build
	expect 1 'Install the package gcc-toolset-14-gcc'
}
