#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Boot images, with Debian 13's initramfs-tools, dracut, kernel-install and ukify, and
# stand-in drivers. Debian has no mkinitcpio: for its tests, set MKINITCPIO to a folder
# with the usr and etc of an installed one.

load ../lib/helpers
KERNEL=debian-6.12
load ../lib/roots

id=0123456789abcdef0123456789abcdef other_id=fedcba9876543210fedcba9876543210
initrd=/boot/initrd.img-$release
unified=/boot/EFI/Linux/$id-$release.efi

inside() { "$top/tests/lib/enter" "$images_root" "$host" "$@"; }

setup_file() {
	images_root=$("$top/ci/root" trixie images)
	export images_root
	copy_tree "$KERNEL" "$host/share/source"
	name_revision "$host/share/source" "$(kernel_fact "$KERNEL" version)"
	# The stock drivers keep what they depend on, which the stand-ins do not need.
	inside_sh 'modprobe -S $K --show-depends mlx5_ib | cut -d " " -f 2 | tar -cPf /tmp/needed -T -
		/checkout/tests/lib/stand-in/prepare $K /share/source
		tar -xPf /tmp/needed; depmod $K'
	inside_sh "echo $id >/etc/machine-id"'
		mkdir -p /boot/EFI/Linux /boot/loader/entries
		printf "%s\n" MODULES=list BUSYBOX=n COMPRESS=zstd COMPRESSLEVEL=1 RESUME=none FSTYPE=none >/etc/initramfs-tools/conf.d/test
		echo mlx5_ib >>/etc/initramfs-tools/modules
		printf "%s\n" hostonly=no compress=cat do_strip=no "dracutmodules+=\" base \"" >/etc/dracut.conf.d/test.conf
		echo root=/dev/vda2 quiet >/etc/kernel/cmdline
		for key in db other; do
			openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=$key -keyout /etc/$key.key -out /etc/$key.pem 2>/dev/null
		done
		mkinitramfs -o /share/initrd $K'
	# For the cache of the build.
	backport_in build --source /share/source --out /tmp/built
}

setup() {
	host=$BATS_TEST_TMPDIR/host
	cp -a "$BATS_FILE_TMPDIR/host" "$host"
}

# in_image IMAGE SCRIPT: run it in the unpacked image.
in_image() {
	inside_sh "image='$1'"'
		cd $(mktemp -d)
		case $image in *.efi) objcopy -O binary -j .initrd "$image" ../initrd && image=../initrd ;; esac
		unmkinitramfs "$image" .
		for part in early* main; do [ ! -d $part ] || cp -alf $part/. .; done
		'"$2"
}

driver_in() { in_image "$1" 'modinfo -b . -k $K -n mlx5_core >/dev/null; modinfo -b . -k $K -F version mlx5_core | grep . || echo stock'; }
boot_state() { inside_sh 'find /boot -type f -exec cksum {} + | sort'; }
with_initrd() { inside cp /share/initrd "$initrd"; }

with_kernel_install() {
	with_initrd
	inside_sh 'echo layout=uki >/etc/kernel/install.conf
		printf "%s\n" [UKI] SecureBootPrivateKey=/etc/db.key SecureBootCertificate=/etc/db.pem SignKernel=no >/etc/kernel/uki.conf
		BOOT_ROOT=/boot kernel-install add $K /boot/vmlinuz-$K /boot/initrd.img-$K'
}

# It looks for busybox and its tools where Arch has them.
with_mkinitcpio() {
	[ -n "${MKINITCPIO-}" ] || skip 'MKINITCPIO is not set'
	cp -a "$MKINITCPIO/." "$host/upper"
	inside_sh 'ln -sfn /proc/self/fd /dev/fd; ln -sfn /proc/self/fd/0 /dev/stdin
		cp /usr/bin/busybox /usr/lib/initcpio
		(cd /usr/sbin && cp blkid switch_root modinfo depmod modprobe ldconfig /usr/bin)
		printf "%s\n" "MODULES=(mlx5_ib)" "HOOKS=(base)" >/etc/mkinitcpio.conf
		printf "%s\n" ALL_kver=/boot/vmlinuz-$K "PRESETS=(default)" default_image=/boot/initramfs-linux.img \
			default_uki=/boot/EFI/Linux/arch-linux.efi "default_options=\"--include /etc/db.pem\"" >/etc/mkinitcpio.d/linux.preset
		echo "'"${1-}"'" >>/etc/mkinitcpio.d/linux.preset
		mkinitcpio -p linux'
}

# refused TEXT...: an install says that, and DKMS never ran.
refused() {
	local before
	before=$(module_state && boot_state)
	run install_stand_in
	expect 1 'nothing was changed' "$@"
	expect_no 'installing with DKMS'
	same "$(module_state && boot_state)" "$before"
}

@test "an entry of kernel-install follows, and another installation's is left alone" {
	with_initrd
	inside_sh "for id in $id $other_id; do install -D -m 600 /share/initrd /boot/\$id/\$K/initrd; done"
	install_stand_in
	inside cmp /share/initrd "/boot/$other_id/$release/initrd"
	same "$(driver_in "$initrd") $(driver_in "/boot/$id/$release/initrd")" "$ours $ours"
	in_image "$initrd" 'modinfo -b . -k $K -n mlxfw'
	same "$(inside stat -c %a "/boot/$id/$release/initrd")" 600
}

# bats test_tags=quick
@test "update_initramfs=no refuses an install" {
	with_initrd
	inside sed -i s/^update_initramfs=.*/update_initramfs=no/ /etc/initramfs-tools/update-initramfs.conf
	refused "$initrd" 'update_initramfs=no. Set it to yes'
}

@test "update_initramfs=no does not matter for an image without the drivers" {
	inside_sh 'sed -i /mlx5/d /etc/initramfs-tools/modules; mkinitramfs -o /boot/initrd.img-$K $K
		sed -i s/^update_initramfs=.*/update_initramfs=no/ /etc/initramfs-tools/update-initramfs.conf'
	before=$(boot_state)
	install_stand_in
	backport_in uninstall
	same "$(boot_state)" "$before"
}

@test "an image that cannot be read, or a /boot that is not mounted, refuses an install" {
	inside_sh 'head -c 100000 /dev/urandom >/boot/initrd.img-$K'
	refused "$initrd" 'can read it'
	inside_sh 'rm /boot/initrd.img-$K; mkdir /efi; echo layout=uki >/etc/kernel/install.conf
		echo /dev/vda1 /efi vfat noauto 0 0 >>/etc/fstab'
	refused '/efi is not mounted'
}

@test "an uninstall that an image stops names a way that works" {
	with_initrd
	install_stand_in
	inside sed -i s/^update_initramfs=.*/update_initramfs=no/ /etc/initramfs-tools/update-initramfs.conf
	run backport_in uninstall
	expect 1 'move it out of /boot'
	same "$(versions)" "$all_ours"
	inside mv "$initrd" /root
	backport_in uninstall
	inside mkinitramfs -o "$initrd" "$release"
	same "$(driver_in "$initrd")" stock
}

@test "stale modules go although the image cannot follow" {
	with_initrd
	install_stand_in
	inside sed -i s/^update_initramfs=.*/update_initramfs=no/ /etc/initramfs-tools/update-initramfs.conf
	run inside env MLX5_BACKPORT_CALLER=stale mlx5-backport uninstall --kernel "$release"
	expect 1 "make it again before $release next boots"
	same "$(versions)" "$all_stock"
}

@test "dracut gets the arguments that the image records, as text" {
	inside_sh 'echo kept >"/etc/it'\''s \$(a) file"
		printf "#!/bin/sh\necho \$2 >>/share/told\n" >/etc/initramfs/post-update.d/tell; chmod +x /etc/initramfs/post-update.d/tell
		dracut -q --add-drivers "mlx5_core mlxfw" --kernel-cmdline "ip=dhcp x=\$(touch /share/ran) y=\"a b\"" \
			--include /etc/it*file /kept --logfile /tmp/log /boot/initrd.img-$K $K; rm /share/told'
	record() { in_image "$initrd" 'cat kept etc/cmdline.d/01-default.conf; sed "s/ --logfile//" lib/dracut/build-parameter.txt'; }
	before=$(record)
	install_stand_in
	same "$(driver_in "$initrd")" "$ours"
	same "$(record)" "$before"
	same "$(cat "$host/share/told")" "$initrd"
	backport_in uninstall
	same "$(driver_in "$initrd")" stock
	same "$(record)" "$before"
	[ ! -e "$host/share/ran" ]

	inside_sh 'rm /etc/it*file'
	refused "it was made with --include '/etc/it's \$(a) file'"
}

@test "kernel-install's unified image follows, signed and under its name" {
	with_kernel_install
	counted=${unified%.efi}+2-1.efi
	inside mv "$unified" "$counted"
	inside cp "$counted" "/boot/EFI/Linux/$other_id-$release.efi"
	foreign=$(boot_state | grep "$other_id")
	install_stand_in
	same "$(driver_in "$counted")" "$ours"
	inside sbverify --cert /etc/db.pem "$counted"
	backport_in uninstall
	same "$(driver_in "$counted")" stock
	inside sbverify --cert /etc/db.pem "$counted"
	same "$(boot_state | grep /EFI/ | grep -vF "$counted")" "$foreign"
}

@test "a unified image that would lose its signature or its command line refuses an install" {
	with_kernel_install
	inside sed -i s/db/other/ /etc/kernel/uki.conf
	refused "$unified" 'signed with another key'
	inside mv /etc/kernel/uki.conf /root
	refused 'it is not signed, and the old one is'
	inside_sh 'sed s/other/db/ /root/uki.conf >/etc/kernel/uki.conf; echo quiet mlx5_backport=off >/etc/kernel/cmdline'
	refused 'its command line is' mlx5_backport=off
}

@test "the unified image of dracut --uefi follows, signed" {
	image=/boot/EFI/Linux/linux-$release-$id.efi
	inside_sh 'printf "%s\n" uefi_secureboot_key=/etc/db.key uefi_secureboot_cert=/etc/db.pem >>/etc/dracut.conf.d/test.conf
		dracut -q --uefi --add-drivers mlx5_core --kernel-cmdline root=/dev/vda2 '"$image"' $K'
	install_stand_in
	same "$(driver_in "$image")" "$ours"
	inside sbverify --cert /etc/db.pem "$image"
}

@test "a unified image that was made by hand refuses an install, unless it is another installation's" {
	inside_sh 'ukify build --linux /boot/vmlinuz-$K --uname $K --initrd /share/initrd --output /boot/EFI/Linux/mine.efi'
	refused mine.efi "nothing shows whether it is this installation's"
	inside mv /boot/EFI/Linux/{mine,"mine-$id"}.efi
	refused 'how it was made is not recorded'
	inside mv /boot/EFI/Linux/mine-{"$id","$other_id"}.efi
	before=$(boot_state)
	install_stand_in
	same "$(boot_state)" "$before"
}

@test "when the second image fails, or the boot loader's hook, all stay as they were" {
	with_initrd
	inside dracut -q --add-drivers mlx5_core "/boot/initramfs-$release.img" "$release"
	before=$(boot_state)
	inside_sh 'echo "exit 1" >/etc/dracut.conf.d/broken.conf'
	run install_stand_in
	expect 1 'dracut failed' 'as they were'
	same "$(versions)$(boot_state)" "$all_stock$before"

	inside_sh 'rm /etc/dracut.conf.d/broken.conf; cd /etc/initramfs/post-update.d
		printf "#!/bin/sh\ncp \$2 /share/\nexit 1\n" >broken; chmod +x broken'
	run install_stand_in
	expect 1 'post-update.d failed' 'as they were'
	same "$(versions)$(boot_state)" "$all_stock$before"
	inside cmp "$initrd" "/share/${initrd##*/}"
}

@test "an image that is made after the kernel was replaced with no hook has the kernel's own modules" {
	own=$(inside modinfo -k "$release" -n mlx5_core)
	saved=usr/lib/mlx5-backport/kernels/$release
	inside_sh "xz -dc $own | xz -0 --check=crc32 >/share/replaced"
	install_stand_in
	inside install -D -m 644 /share/replaced "$own"
	for maker in 'mkinitramfs -o' 'dracut -q --add-drivers mlx5_core'; do
		inside_sh "$maker /tmp/image \$K"
		in_image /tmp/image "cmp /share/replaced $saved/stock/${own##*/}; test -f $saved/stale; rm /tmp/image"
	done

	# An install that fails has saved the new modules, and ours are as stale as before.
	with_initrd
	inside_sh 'printf "#!/bin/sh\n[ \$1 = prereqs ]\n" >/etc/initramfs-tools/hooks/broken; chmod +x /etc/initramfs-tools/hooks/broken'
	run install_stand_in
	expect 1
	inside_sh 'rm /etc/initramfs-tools/hooks/broken; mkinitramfs -o /tmp/image $K'
	[ "$(driver_in /tmp/image)" = stock ] || in_image /tmp/image "test -f $saved/stale"
	install_stand_in
	in_image "$initrd" "test -f $saved/table; test ! -e $saved/stale"
	inside test ! -e "/$saved/stale"
}

# bats test_tags=quick
@test "either spelling of mlx5_backport=off keeps modprobe from our file, even with a softdep" {
	install_stand_in
	for option in mlx5_backport mlx5-backport; do
		run inside_sh "echo quiet $option=off >/tmp/cmdline"'
			echo $K >/tmp/release; mount --bind /tmp/release /proc/sys/kernel/osrelease; mount --bind /tmp/cmdline /proc/cmdline
			mkdir -p /etc/modprobe.d; echo softdep mlx5_core pre: mlxfw >/etc/modprobe.d/test.conf
			rm -rf /run/mlx5-backport /run/modprobe.d /dev/kmsg
			/usr/lib/mlx5-backport/choose-modules
			modprobe -S $K --show-depends mlx5_core; cat /dev/kmsg'
		expect 0 stock
		expect_no updates/dkms
	done
}

@test "under dracut with systemd, the choice comes before systemd-modules-load" {
	install_stand_in
	inside dracut -q --add 'systemd dracut-systemd systemd-modules-load' --force-drivers mlx5_core "$initrd" "$release"
	in_image "$initrd" 'grep -h ^Before= $(grep -lE "^ExecStart=.*(choose-modules|dracut-cmdline)" usr/lib/systemd/system/*.service) |
		grep systemd-modules-load.service'
}

@test "mkinitcpio's preset follows, with its options and its unified image" {
	with_mkinitcpio
	install_stand_in
	for image in /boot/initramfs-linux.img /boot/EFI/Linux/arch-linux.efi; do
		same "$(driver_in "$image")" "$ours"
		in_image "$image" 'test -f etc/db.pem; modinfo -b . -k $K -n mlxfw; grep ^EARLYHOOKS=.mlx5-backport config'
	done
	backport_in uninstall
	same "$(driver_in /boot/initramfs-linux.img) $(driver_in /boot/EFI/Linux/arch-linux.efi)" 'stock stock'
}

@test "a preset of mkinitcpio that would leave our hook out refuses an install" {
	with_mkinitcpio ALL_config=/etc/mkinitcpio.conf
	refused 'linux.preset names a configuration file'
}
