#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# --newer-driver on a host, with real DKMS and stand-in drivers. The lab has the real pairs.

load ../lib/helpers
load ../lib/roots

setup_file() { prepare_stand_in; }

setup() {
	fresh_host
	cp -R "$host/share/source" "$host/share/own"
	rm -r "$host/share/source/debian"
	set_version SUBLEVEL 999
	later=$(kernel_fact "$KERNEL" series).999
}

set_version() { sed -i "s/^$1 = .*/$1 = $2/" "$host/share/source/Makefile"; }
origin() { backport_in status --json | jq -r '"\(.source_version) \(.newer_driver)"'; }

change_export() {
	sed -i 's/^struct mlx5_ifc_fpga_cap_bits {/&\n\tu8 more[1];/' "$host/share/source/include/linux/mlx5/mlx5_ifc_fpga.h"
}

# Install a module that imports from mlx5_core, as another DKMS package would. No depmod runs.
add_importer() {
	inside_sh 'mkdir /tmp/other; cd /tmp/other; cp /checkout/tests/lib/stand-in/stand-in.h .
		cp /checkout/tests/lib/stand-in/user.c vendor.c; echo "obj-m := vendor.o" >Kbuild
		make -s -C /lib/modules/$K/build M=$PWD modules 2>/dev/null
		mkdir -p /lib/modules/$K/extra; xz <vendor.ko >/lib/modules/$K/extra/vendor.ko.xz'
}

# refused TEXT...
refused() {
	before=$(host_state)
	run install_stand_in --newer-driver
	expect 1 "$@"
	same "$(host_state)" "$before"
}

# bats test_tags=quick
@test "a later source needs the option, and then check, status and modinfo name it" {
	before=$(module_state)
	run install_stand_in
	expect 1 'is not the source of' --newer-driver
	same "$(backport_in check --source /share/source --newer-driver --json | jq -r '"\(.source_version) \(.newer_driver)"')" "$later true"

	install_stand_in --newer-driver
	same "$(versions)" "$all_ours"
	same "$(origin)" "$later true"
	same "$(inside modinfo -k "$release" -F mlx5_backport_source mlx5_core mlx5_ib ib_ipoib | uniq)" "$later"
	run backport_in status
	expect 0 "Built from $later, a newer driver"
	run backport_in status --prometheus
	expect 0 "newer_driver{kernel=\"$release\",source=\"$later\"} 1"
	backport_in uninstall
	same "$(module_state)" "$before"
}

@test "the hooks stay with a newer driver, and an install without the option goes back" {
	install_stand_in --newer-driver
	local_patch mine.patch "$ib/stand-in.c" '$ a MODULE_INFO(local, "yes");'
	rm -r "$host/share/source"
	inside_sh 'rm /lib/modules/$K/updates/dkms/mlx5_ib.ko*; depmod $K'
	backport_in autoinstall
	same "$(inside modinfo -k "$release" -F local mlx5_ib) $(origin)" "yes $later true"

	backport_in install --source /share/own
	same "$(origin)" "$(kernel_fact "$KERNEL" version) false"
	inside test ! -e "/var/lib/mlx5-backport/source/$release.newer.tar.gz"
}

@test "the kernel's own source stays its own under the option, and its ABI is still checked" {
	local_patch mine.patch include/linux/mlx5/mlx5_ifc_fpga.h 's/^struct mlx5_ifc_fpga_cap_bits {/&\n\tu8 more[1];/'
	run backport_in install --source /share/own --newer-driver
	expect 1 'ABI check failed'
}

@test "another series, or an earlier source, is refused with the reason" {
	set_version SUBLEVEL 0
	refused 'because it is older'
	set_version PATCHLEVEL 99
	refused 'Only a source of the same series'
}

@test "the RDMA core's headers are the kernel's, not the source's" {
	echo '#error from the source' >>"$host/share/source/include/rdma/ib_verbs.h"
	echo '#include <rdma/ib_verbs.h>' >>"$host/share/source/$ib/stand-in.c"
	install_stand_in --newer-driver
}

@test "a driver that needs what the kernel lacks is refused, naming it" {
	echo 'int later(void); int later(void) { return ib_added_later(); }' >>"$host/share/source/$ib/stand-in.c"
	refused ib_added_later 'we have no shim'
}

@test "a failed control is not taken for a kernel without features" {
	inside_sh 'echo "#error broken headers" >>/lib/modules/$K/source/include/rdma/ib_umem.h'
	refused 'broken headers' 'a test file that any kernel accepts'
}

# bats test_tags=quick
@test "a third party's module is refused only if it imports a changed symbol" {
	add_importer
	install_stand_in --newer-driver
	change_export
	refused 'extra/vendor.ko.xz imports stand_in_read' 'we cannot rebuild them: vendor'
	inside rm "$modules/extra/vendor.ko.xz"
	run install_stand_in --newer-driver
	expect 0 'changes 1 of the kernel'
}

@test "so it is on a kernel without CRCs, and for a binary package" {
	change_export
	run backport_in package --source /share/source --newer-driver --out /share/dist
	expect 0 "+from$later"
	add_importer
	run inside_sh 'dpkg -i /share/dist/*.deb'
	expect 0 'vendor.ko.xz imports stand_in_read' 'keeps the stock driver'
	same "$(versions)" "$all_stock"
	inside_sh 'dpkg -P $(dpkg-query -W -f "\${Package}\n" "mlx5-backport*")'

	set_config MODVERSIONS n
	refused 'vendor.ko.xz imports stand_in_read'
}

@test "plain dkms follows the setting, and rebuilds the kernel's own importers" {
	vdpa=drivers/vdpa/mlx5
	change_export
	set_config MLX5_VDPA_NET m
	inside_sh "cd $modules/kernel; mkdir -p $vdpa; cp $ib/mlx5_ib.ko $vdpa/mlx5_vdpa.ko; depmod $release
		mkdir -p /etc/mlx5-backport
		printf '%s\n' 'newer-driver = yes' 'source = /share/source' >/etc/mlx5-backport/settings.conf"
	run backport_in install
	expect 2 "lacks $vdpa"

	mkdir -p "$host/share/source/$vdpa"
	cp "$host/share/source/$ib"/stand-in.[ch] "$host/share/source/$vdpa"
	echo 'mlx5_vdpa-y := stand-in.o' >"$host/share/source/$vdpa/Makefile"
	before=$(module_state)
	inside dkms add /checkout
	dkms_in install
	same "$(inside modinfo -k "$release" -F mlx5_backport_source mlx5_vdpa)" "$later"
	dkms_in remove
	same "$(module_state | grep -v /usr/src/mlx5)" "$before"

	backport_in install
	same "$(inside modinfo -k "$release" -F version mlx5_vdpa)" "$ours"
	backport_in install --source /share/own
	same "$(inside modinfo -k "$release" -n mlx5_vdpa)" "$modules/kernel/$vdpa/mlx5_vdpa.ko"
}
