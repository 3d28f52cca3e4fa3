#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What is installed follows the kernel and the settings as they change.

load ../lib/helpers
load ../lib/roots
load ../lib/packages
load ../lib/hosts

setup_file() { prepare_stand_in; }

setup() {
	fresh_host
	tree=$host/share/source
	use_settings 'source = /share/source'
}

# upgrade: the kernel and its source go to the next revision, with a change to the driver.
upgrade() {
	replace_kernel "$first_version+deb2"
	name_revision "$tree" "$first_version+deb2"
	mark_source "$tree" mended
}

stock_sums() { inside_sh 'cd /lib/modules/$K; find kernel -name "mlx5_*.ko*" -exec cksum {} + | sort'; }

# bats test_tags=quick
@test "a new local patch or a disabled fix makes status fail, and autoinstall build" {
	backport_in install
	local_patch site.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	run backport_in status
	expect 1 'local patches have changed'
	backport_in autoinstall
	same "$(inside modinfo -k "$release" -F local mlx5_ib)" yes

	use_settings 'source = /share/source' 'jobs = 1'
	inside touch /etc/mlx5-backport/patches.d/site.patch
	run backport_in autoinstall
	expect 0
	expect_no compiling

	use_settings 'source = /share/source' 'disable = fs-trace-counter'
	run ! backport_in status
	backport_in autoinstall
	same "$(status_of '.fixes[] | select(.id == "fs-trace-counter").state')" disabled
	backport_in status
}

# bats test_tags=quick
@test "plain DKMS: an in-place upgrade is built for, and no other kernel is" {
	inside dkms add /checkout
	dkms_in install
	upgrade
	stock=$(stock_sums)
	kernel_hooks
	same "$(marked) $(versions)" "mended $all_ours"
	backport_in status

	inside_sh 'mkdir /lib/modules/9.9.9; : >/lib/modules/9.9.9/modules.order'
	run inside /etc/kernel/postinst.d/50-mlx5-backport 9.9.9
	same "$status$output" 0
	dkms_in remove
	same "$(stock_sums)" "$stock"
	same "$(inside find /etc/kernel /usr/lib -maxdepth 2 -name '*mlx5-backport*')" ''
}

@test "plain DKMS: remove leaves the new stock modules, even if no hook has run" {
	inside dkms add /checkout
	dkms_in install
	upgrade
	stock=$(stock_sums)
	dkms_in remove
	same "$(stock_sums)" "$stock"
}

@test "plain DKMS: a build from before an upgrade is not installed after it" {
	inside dkms add /checkout
	dkms_in build
	upgrade
	run ! dkms_in install
	[[ $output == *'The kernel has changed'* ]]
	same "$(versions)" "$all_stock"
}

@test "an install that is refused still takes out modules that were built for the old kernel" {
	backport_in install
	replace_kernel "$first_version+deb2"
	run backport_in install
	expect 1 'is not the source of'
	same "$(versions)" "$all_stock"
}

@test "if mkinitramfs fails during an in-place upgrade, the old build goes and the next hook tries again" {
	inside_sh 'printf "%s\n" MODULES=list COMPRESS=zstd COMPRESSLEVEL=1 RESUME=none FSTYPE=none >/etc/initramfs-tools/conf.d/test
		echo mlx5_core >>/etc/initramfs-tools/modules; mkinitramfs -o /boot/initrd.img-$K $K'
	backport_in install
	upgrade
	wrap mkinitramfs 'exit 1'
	run kernel_hooks
	expect 0 'mkinitramfs failed'
	same "$(versions)" "$all_stock"
	run ! backport_in status
	inside rm /usr/local/sbin/mkinitramfs
	kernel_hooks
	same "$(marked)" mended
	backport_in status
}

@test "a kernel that runs its prerm hooks on an upgrade keeps its source and its record" {
	backport_in install
	inside_sh 'DEB_MAINT_PARAMS="upgrade 2" /etc/kernel/prerm.d/50-mlx5-backport $K'
	inside test -f "/var/lib/mlx5-backport/source/$release.tar.gz"
	inside_sh 'DEB_MAINT_PARAMS=remove /etc/kernel/prerm.d/50-mlx5-backport $K'
	inside test ! -e "/var/lib/mlx5-backport/source/$release.tar.gz"
}

@test "uninstall puts back a stock module from our copy" {
	stock=$(stock_sums)
	backport_in install
	inside_sh 'find /lib/modules/$K/kernel /var/lib/dkms/mlx5-backport -path "*/module/*" -prune -o -name "mlx5_core.ko*" -exec rm {} +'
	backport_in uninstall
	same "$(stock_sums) $(versions)" "$stock $all_stock"
}

@test "uninstall works on a host that never had a stock mlx5_ib" {
	inside_sh 'rm /lib/modules/$K/kernel/drivers/infiniband/hw/mlx5/*; depmod $K'
	backport_in install
	backport_in uninstall
	same "$(inside find "$modules/" -name 'mlx5_ib.ko*' -o -name updates)" ''
}

@test "links that weak-modules made to our modules block no install, and are taken out" {
	inside_sh 'mkdir /lib/modules/$K/weak-updates
		ln -s /lib/modules/gone/extra/mlx5_core.ko.xz /lib/modules/$K/weak-updates'
	backport_in install
	inside_sh 'mkdir -p /lib/modules/9.9.9/weak-updates
		ln -s $(modinfo -k $K -n mlx5_ib) /lib/modules/9.9.9/weak-updates
		/etc/kernel/postinst.d/50-mlx5-backport 9.9.9'
	same "$(inside find /lib/modules/ -path '*/weak-updates/*')" ''
}

@test "DKMS's tree may be elsewhere" {
	inside_sh 'mkdir /srv/dkms; echo "dkms_tree=\"/srv/dkms\" # ours" >>/etc/dkms/framework.conf'
	backport_in install
	same "$(status_of .state) $(versions)" "installed $all_ours"
	backport_in uninstall
	same "$(versions)$(inside find /srv/dkms -name 'mlx5*')" "$all_stock"
}
