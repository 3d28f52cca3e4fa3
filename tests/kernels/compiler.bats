#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Which tools kbuild runs, and what reaches it from DKMS. The LLVM tools are scripts
# that log their name and run GNU's, so that a whole build works with them.

load ../lib/helpers
load ../lib/roots

setup_file() { prepare_stand_in; }
setup() {
	fresh_host
	gcc=$(inside_sh 'cd /usr/bin; echo gcc-[0-9]*')
}

# tool PATH COMMAND
tool() {
	mkdir -p "$host/upper${1%/*}"
	printf '#!/bin/sh\ncase "$*" in *stand-in.c* | *.ko*) echo %s >>/share/ran ;; esac\n%s "$@"\n' "${1##*/}" "$2" >"$host/upper$1"
	chmod +x "$host/upper$1"
}

# llvm MAJOR SUFFIX [FOLDER]
llvm() {
	local folder=${3:-/usr/local/bin} each
	tool "$folder/clang$2" "[ \"\$1\" != -dM ] || echo '#define __clang_major__ $1'
		for word; do shift; case \$word in
			-mretpoline-external-thunk) set -- \"\$@\" -mindirect-branch=thunk-extern ;;
			-W[pal],*) set -- \"\$@\" \"\$word\" ;;
			-W* | -Q* | --target=* | -f*integrated-as | --prefix=* | -mstack-alignment=* | -mno-global-merge | -enable-trivial*) ;;
			*) set -- \"\$@\" \"\$word\" ;;
		esac; done; exec $gcc -w"
	tool "$folder/ld.lld$2" 'exec ld'
	for each in ar nm objcopy objdump readelf strip; do
		tool "$folder/llvm-$each$2" "exec $each"
	done
}

linked_with_lld() {
	set_config LD_IS_LLD y
	set_config LLD_VERSION 170006
}

compiled_with_clang() {
	set_config CC_IS_GCC n
	set_config CC_IS_CLANG y
	set_config CLANG_VERSION 170006
	linked_with_lld
	# dkms would ask this instead of the configuration.
	inside rm -f "$modules/build/vmlinux"
}

settings() {
	mkdir -p "$host/upper/etc/mlx5-backport"
	printf '%s\n' 'source = /share/source' "$@" >"$host/upper/etc/mlx5-backport/settings.conf"
}

build() { backport_in build --source /share/source --out /share/out; }
ran() { grep -v '^llvm-' "$host/share/ran" | sort -u | xargs; }

# dkms_build [OPTION]...: with the messages of make.log.
dkms_build() {
	inside dkms add /checkout
	inside dkms build "mlx5-backport/${ours##*-}" -k "$release" "$@" && return
	inside_sh 'cat /var/lib/dkms/mlx5-backport/*/build/make.log'
	return 1
}

# Debian's headers name a compiler, and those of a self-built kernel do not.
self_built() {
	inside sed -i '/^CC = /d; /CROSS_COMPILE/d' "$modules/build/.kernelvariables"
	inside ln -s "/usr/bin/$gcc" /usr/local/bin/gcc
}

@test "a gcc kernel that lld linked is compiled with gcc" {
	self_built
	linked_with_lld
	llvm 17 ''
	build
	same "$(ran)" ld.lld
}

@test "a clang kernel gets its own version of clang and lld, also from DKMS" {
	compiled_with_clang
	llvm 19 ''
	llvm 17 -17
	build
	same "$(ran)" 'clang-17 ld.lld-17'
	rm "$host/share/ran"
	settings
	dkms_build
	same "$(ran)" 'clang-17 ld.lld-17'
}

@test "plain clang serves only if it is that version" {
	compiled_with_clang
	llvm 19 ''
	run build
	expect 1 'built with clang 17' clang-17
	llvm 17 ''
	inside rm /usr/local/bin/ld.lld
	run build
	expect 1 'built with ld.lld' lld-17
	llvm 17 ''
	build
	same "$(ran)" 'clang ld.lld'
}

@test "the setting chooses the compiler, by name or by path, also against DKMS" {
	tool /usr/local/bin/site-gcc "exec $gcc"
	settings 'compiler = site-gcc'
	run build
	expect 0
	expect_no 'plain way'
	same "$(ran)" site-gcc

	rm "$host/share/ran"
	compiled_with_clang
	llvm 17 ''
	llvm 18 -18 /opt/llvm/bin
	settings 'compiler = /opt/llvm/bin/clang-18'
	dkms_build
	same "$(ran)" 'clang-18 ld.lld-18'
}

@test "a chosen compiler that is missing, or of the other family, is refused" {
	settings 'compiler = gcc-99'
	run build
	expect 1 "no compiler 'gcc-99'" settings.conf
	llvm 17 ''
	settings 'compiler = clang'
	run build
	expect 1 "'clang' is no gcc"
}

@test "kernel_compiler names what the headers, the configuration or the setting chose" {
	ask() {
		inside_sh 'top=/checkout; rm -rf /tmp/work; mkdir -p /tmp/work/request; echo $K >/tmp/work/request/kernel
			$top/scripts/host/settings /tmp/work; $top/scripts/source/target /tmp/work
			set -- /tmp/work; . $top/scripts/lib/step.sh; unset this_step; . $top/scripts/build/kbuild.sh; kernel_compiler'
	}
	[[ $(ask) == ?(x86_64-linux-gnu-)"$gcc" ]]
	settings "compiler = /usr/bin/$gcc"
	same "$(ask)" "/usr/bin/$gcc"
	settings
	compiled_with_clang
	llvm 17 -17
	same "$(ask)" clang-17
}

@test "of a caller's arguments for make, only those that choose tools are dropped" {
	same "$(inside_sh 'top=/checkout; mkdir -p /tmp/work/request; echo $K >/tmp/work/request/kernel
		printf "%s\n" LLVM=1 CC=clang LD=ld.lld KCFLAGS=-g0 >/tmp/work/request/make-arguments
		$top/scripts/host/settings /tmp/work; $top/scripts/source/target /tmp/work
		set -- /tmp/work; . $top/scripts/lib/step.sh; unset this_step; . $top/scripts/build/kbuild.sh
		make() { echo "$*" | grep -o "[A-Z]*=[^ ]*"; }; kernel_make')" KCFLAGS=-g0
}

@test "DKMS builds with headers whose name has special characters, and runs none of it" {
	settings
	for name in "a';date>ran;'" 'a"b$(date>ran)`date>ran`'; do
		inside ln -s "$modules/build" "/share/$name"
		run dkms_build --kernelsourcedir "/share/$name"
		same "$(find "$host/upper" "$host/share" -name ran)" ''
		expect 0
		inside dkms remove "mlx5-backport/${ours##*-}" --all
	done
}

@test "headers that really are in such a folder are refused before kbuild sees them" {
	settings
	folder='/share/o'\''brien`date>ran`'
	inside cp -a "$(inside readlink -f "$modules/build")" "$folder"
	run dkms_build --kernelsourcedir "$folder"
	expect 1 "cannot use the headers in '$folder'"
	inside ln -sfn "$folder" "$modules/build"
	run build
	expect 1 "cannot use the headers in '$folder'"
	same "$(find "$host/upper" "$host/share" -name ran)" ''
}
