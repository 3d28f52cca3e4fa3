# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What a guest with Ethernet ports gets beside the rest. Like those of lib.sh, each
# function prints a cached folder.

# compile_bpf GUEST-ROOT SOURCE OBJECT
compile_bpf() {
	clang -O2 -g -target bpf -nostdlibinc -D__x86_64__ -I "$1/usr/include" -I "$1/usr/include/x86_64-linux-gnu" \
		-c "$2" -o "$3"
}

make_ethernet_programs() {
	compile_bpf "$1" "$lab/xdp.bpf.c" "$2/xdp.bpf.o"
	mkdir "$2/bin"
	gcc -O1 -Wall -Wextra -Werror -idirafter "$1/usr/include" -o "$2/bin/devx-flow" "$lab/devx-flow.c" \
		"$1/usr/lib/x86_64-linux-gnu/libibverbs.so.1" "$1/usr/lib/x86_64-linux-gnu/libmlx5.so.1" \
		-Wl,--unresolved-symbols=ignore-in-shared-libs
}

ethernet_programs() {
	guest_root=$("$top/ci/root" trixie guest)
	cached lab/ethernet "$({ echo "$guest_root" && cat "$lab/xdp.bpf.c" "$lab/devx-flow.c"; } | digest)" \
		make_ethernet_programs "$guest_root"
}

make_selftests() {
	tests=tools/testing/selftests
	if [ -n "$source_name" ]; then
		tar -I 'xz -T0' -xf "$("$top/ci/kernel" "$source_name" tarball)" -C "$2" --strip-components=1 --wildcards \
			"*/$tests/drivers/net" "*/$tests/net/lib" "*/$tests/ksel*.h" '*/tools/net/ynl' \
			'*/Documentation/netlink' '*/include/uapi/linux'
	else
		[ -d "$home/source/$tests/drivers/net/lib/py" ] ||
			die "this source has no tests of network drivers that the lab can run; leave out --selftests"
		(cd "$home/source" && cp -R --parents "$tests/drivers/net" "$tests/net/lib" "$tests"/ksel*.h tools/net/ynl \
			Documentation/netlink include/uapi/linux "$2")
	fi
	cd "$2/$tests" || return
	for source in net/lib/*.c drivers/net/*.c drivers/net/hw/toeplitz.c; do
		case $source in
		*.bpf.c) compile_bpf "$1" "$source" "${source%.c}.o" ;;
		*/csum.c | */gro.c | */xdp_helper.c | */napi_id_helper.c)
			gcc -O1 -w -I . -I net/lib -o "${source%.c}" "$source" ;;
		esac
	done
	rm -rf "${2:?}/include"
}

# The kernel's own tests of network drivers, from its source.
selftests() {
	guest_root=$("$top/ci/root" trixie guest)
	cached "lab/selftests/${source_name:-$kernel}" \
		"$({ echo "$guest_root" && source_tree && cat "$lab/ethernet.sh"; } | digest)" \
		make_selftests "$guest_root"
}
