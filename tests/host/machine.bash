# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A Debian guest that boots from its disk through OVMF, shim and GRUB, with the model
# attached. Each boot runs one job, on a copy of an earlier boot's disk.

. "$top/tests/lab/lib.sh"
guest=$top/tests/host/guest
disks=$BATS_FILE_TMPDIR

case ${SUITE:=bookworm} in
bookworm) old_kernel=debian-6.1-old new_kernel=debian-6.1 ;;
trixie) old_kernel=debian-6.12 new_kernel=debian-7.3 ;;
esac
old=$(kernel_fact "$old_kernel" release) new=$(kernel_fact "$new_kernel" release)
root=$(kernel_fact "$old_kernel" root)

new_image=linux-image-$new
[ -f "$root/boot/vmlinuz-$new" ] || new_image=/lab/image.deb

# appears TEXT FILE: wait for it, while the guest lives.
appears() {
	until grep -qsF -e "$1" "$2"; do
		kill -0 "$qemu" 2>/dev/null || return 1
		sleep 0.1
	done
}

# Callers redefine this to act while the guest runs.
meanwhile() { :; }

pack_job() {
	mkdir "$run/job"
	cat >"$run/job/job"
	cp -R "$lab"/guest/{bin,lib.sh} "$guest"/{start,host.sh,boot.sh,make,cut,to-dnf} "$run/job"
	[ ! -d "$disks/files" ] || cp -R "$disks/files/." "$run/job"
	printf '%s\n' "old=$old new=$new new_image=$new_image ours=mlx5-backport-$version next=mlx5-backport-$next_version" \
		"old_source=linux-source-$(kernel_fact "$old_kernel" series)=$(kernel_fact "$old_kernel" version)" \
		"new_source=linux-source-$(kernel_fact "$new_kernel" series)=$(kernel_fact "$new_kernel" version)" >"$run/job/facts"
	tar -C "$run/job" -cf "$run/job.tar" .
}

# power_on DISK QEMU-ARGUMENT...: run the job on standard input. With $variables, the
# firmware has Secure Boot on. The job's output is left in $said.
power_on() {
	local disk=$1 ovmf code=OVMF_CODE_4M.fd smm=off port channel model qemu status=0
	shift
	ovmf=$("$top/ci/root" trixie firmware)/usr/share/OVMF
	[ -z "${variables-}" ] || code=OVMF_CODE_4M.secboot.fd smm=on
	run=$(mktemp -d /tmp/host.XXXXXX)
	pack_job
	cp "${variables:-$ovmf/OVMF_VARS_4M.fd}" "$run/variables"

	"$(model cxsim)/cxsim" "$run/port0" "$run/port1" 2>"$run/model" 3>&- &
	model=$!
	for port in 0 1; do
		set -- "$@" -device "{\"driver\":\"vfio-user-pci\",\"socket\":{\"path\":\"$run/port$port\",\"type\":\"unix\"},\"x-msg-timeout\":60000}"
	done
	for channel in console output monitor; do
		mkfifo "$run/$channel.in"
		set -- "$@" -chardev "file,id=$channel,path=$run/$channel,input-path=$run/$channel.in"
	done
	exec 5<>"$run/console.in" 6<>"$run/output.in" 7<>"$run/monitor.in"
	if grep -qwE 'vmx|svm' /proc/cpuinfo && [ -w /dev/kvm ]; then
		set -- "$@" -accel kvm -cpu host
	else
		set -- "$@" -accel tcg -cpu Nehalem
	fi
	while [ ! -S "$run/port1" ] && kill -0 "$model"; do sleep 0.05; done
	timeout -k 5 "${deadline:-1500}" "$lab/qemu" "$@" -nodefaults -no-user-config -display none -no-reboot \
		-M "q35,memory-backend=ram,sata=off,smm=$smm" -m 2G -object memory-backend-memfd,id=ram,size=2G,share=on \
		-global "driver=cfi.pflash01,property=secure,value=$smm" \
		-drive "if=pflash,format=raw,readonly=on,file=$ovmf/$code" -drive "if=pflash,format=raw,file=$run/variables" \
		-drive "file=$disk,if=virtio,format=${disk##*.}" -drive "file=$run/job.tar,if=virtio,format=raw" \
		-serial chardev:console -serial chardev:output -monitor chardev:monitor </dev/null 3>&- &
	qemu=$!
	meanwhile || kill "$qemu" 2>/dev/null || :
	wait "$qemu" || :
	kill "$model" 2>/dev/null || :
	wait "$model" || :
	exec 5>&- 6>&- 7>&-

	# The firmware and GRUB also draw on this port.
	said=$(tr -d '\r' <"$run/output" | sed '1,/^job starts$/d')
	echo "$said"
	if ! grep -qx 'job status 0' <<<"$said" || ! awk -f "$lab/reports.awk" "$run/console"; then
		tail -n 30 "$run/console" "$run/model" | tr -d '\033' | cut -c -200
		status=1
	fi
	rm -r "$run"
	return "$status"
}

# boot FROM TO: run the job on standard input on a copy of the disk FROM. The copy is
# kept as TO if the job succeeds.
boot() {
	qemu-img create -q -f qcow2 -F qcow2 -b "$disks/$1.qcow2" "$disks/new.qcow2"
	power_on "$disks/new.qcow2"
	mv "$disks/new.qcow2" "$disks/$2.qcow2"
}

make_disk() {
	local name
	say "making the disk of a $SUITE host"
	for name in $old_kernel $new_kernel; do
		copy_tree "$name" "$1/$name"
		mkdir -p "$1/host/share"
		source_package "$name" "$1/$name" "$1/host/share/linux-source-$name.deb"
		rm -r "${1:?}/$name"
	done
	"$top/tests/lib/enter" --network "$root" "$1/host" /checkout/tests/host/guest/prepare "$old" "$new"
	truncate -s 4200M "$1/disk.raw"
	printf '%s\n' 'label: gpt' 'start=1MiB, size=63MiB, type=U' 'start=64MiB, size=4GiB' | sfdisk -q "$1/disk.raw"
	mke2fs -q -t ext4 -E offset=$((64 << 20)),lazy_itable_init=0 -d "$1/host/share/root" "$1/disk.raw" 4G
	power_on "$1/disk.raw" -kernel "$1/host/share/root/boot/vmlinuz-$old" -initrd "$1/host/share/root/boot/initrd.img-$old" \
		-append 'root=/dev/vda2 console=ttyS0 net.ifnames=0 panic=-1 no_timer_check' <<-'END'
		mkfs.vfat /dev/vda1
		mount /boot/efi
		grub-install --target=x86_64-efi --uefi-secure-boot --removable --no-nvram
		update-grub
		umount /boot/efi
		apt_get install "$old_source"
	END
	rm -rf --one-file-system "$1/host"
}

# compile KERNEL VERSION FOLDER: fill FOLDER/compiled for guest/make, in a chroot.
compile() {
	local changes=$3/host
	say "compiling $2 for $1"
	copy_checkout "$changes/share/product" "$2"
	copy_tree "$1" "$changes/share/source"
	# From a package, as in the guest: the modules record how their source was proven.
	source_package "$1" "$changes/share/source" "$changes/share/source.deb"
	mkdir -p "$changes/share/compiled"
	cp "$guest/make" "$changes/share"
	"$top/tests/lib/enter" "$root" "$changes" sh -c 'PATH=/share:$PATH
		dpkg -i /share/source.deb && /share/product/scripts/mlx5-backport build --kernel $0' "$(kernel_fact "$1" release)"
	mv "$changes"/share/compiled/* "$3"
	rm -rf --one-file-system "$changes"
}

# The archive has no image package for a backport until it has been signed. Make one
# of the unsigned kernel, with the scripts of the old kernel's package.
make_image_package() {
	local package=$disks/image script
	install -D -m 644 "$root/lib/modules/$new/vmlinuz.unsigned" "$package/boot/vmlinuz-$new"
	cp "$root/lib/modules/$new/config" "$package/boot/config-$new"
	mkdir "$package/DEBIAN"
	printf '%s\n' "Package: linux-image-$new" "Version: $(kernel_fact "$new_kernel" version)" 'Architecture: amd64' \
		"Depends: linux-modules-$new, linux-binary-unsigned-$new" 'Maintainer: none' 'Description: test' >"$package/DEBIAN/control"
	for script in preinst postinst prerm postrm; do
		sed "s/$old/$new/g" "$root/var/lib/dpkg/info/linux-image-$old.$script" >"$package/DEBIAN/$script"
		chmod +x "$package/DEBIAN/$script"
	done
	dpkg-deb -Znone -b "$package" "$disks/files/image.deb"
}

# The disk "base" has the old kernel with its headers and source, and nothing of ours.
prepare_disk() {
	local key base
	key=$({ echo "$root" && cat "$guest"/{prepare,job.service} "$top/tests/lib/repack"; } | digest)
	base=$(cached "fleet/$SUITE" "$key" make_disk)
	qemu-img create -q -f qcow2 -F raw -b "$base/disk.raw" "$disks/base.qcow2"
	mkdir "$disks/files"
}

# All that decides what kbuild is given. The guest's make would notice anything else, and compile.
compiled_from() {
	echo "$root"
	contents patches mlx5_core mlx5_ib ipoib ulp compat importers scripts/build/{glue,precompile,compile} \
		scripts/build/{precompile.mk,project.sh} scripts/fixes/hunk.awk tests/host/guest/make
}

# prepare_compiled KERNEL VERSION: spare the guests that build.
prepare_compiled() {
	local key
	[ "${COMPILE-}" != guest ] || { export deadline=14400 && return; }
	mkdir -p "$disks/files/compiled"
	key=$({ compiled_from && declare -f compile; } | digest)
	cp "$(cached "fleet/compiled/$1-$2" "$key" compile "$1" "$2")"/*.tar "$disks/files/compiled"
}

fetch_tools() {
	local deb
	"$top/tests/lib/enter" --network "$root" "$2/host" sh -c \
		"apt-get -qq update && apt-get -qq -y -d --no-install-recommends -o Dir::Cache::archives=/share install $1" >/dev/null
	for deb in "$2"/host/share/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" >"$2/$(dpkg-deb -f "$deb" Package).tar"
	done
	rm -rf --one-file-system "$2/host"
}

# give_tools NAME PACKAGES: for add_tools in the next jobs. dpkg would take minutes there.
give_tools() {
	rm -rf "$disks/files/tools"
	cp -R "$(cached "fleet/tools/$SUITE-$1" "$(echo "$root $2" | digest)" fetch_tools "$2")" "$disks/files/tools"
}

prepare_machine() {
	local name each
	prepare_disk
	[ "$new_image" != /lab/image.deb ] || make_image_package
	cp "$(our_package deb "$version")" "$disks/files/ours.deb"
	cp "$(our_package deb "$next_version")" "$disks/files/next.deb"
	for name in $old_kernel $new_kernel; do
		for each in "$version" "$next_version"; do
			prepare_compiled "$name" "$each"
		done
	done
}
