#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The kbuild of RHEL 8 and other kernels from before 5.5, made by editing Debian's.

load ../lib/helpers
load ../lib/roots
load ../lib/packages
load ../lib/hosts

setup_file() { prepare_stand_in; }

# There, the last stage reads our Kbuild with none of its variables set up, and then
# adds them to the kernel's flags.
setup() {
	fresh_host
	add_to_last_stage '-include $(srctree)/scripts/Makefile.compiler' 'KBUILD_CFLAGS += $(subdir-ccflags-y)'
}

add_to_last_stage() { printf '%s\n' "$@" | inside_sh 'cat >>/lib/modules/$K/source/scripts/Makefile.modpost'; }

build() { backport_in build --source /share/source --out /share/out "$@"; }

# bats test_tags=quick
@test "the modules build both ways, and name their files from the top of the kernel" {
	echo 'const char *where(void); const char *where(void) { return "in " __FILE__; }' >>"$host/share/source/$ipoib/stand-in.c"
	for option in '' --plain; do
		run build $option
		expect 0
		expect_no 'plain way'
		strings "$host/share/out/ib_ipoib.ko" | grep -qxE "in (\./)?$ipoib/stand-in.c"
	done
}

# bats test_tags=quick
@test "so does the unpatched build that proves a source" {
	rm -r "$host/share/source/debian"
	build_stock_from /share/source
	run install_stand_in
	expect 0 'building it unpatched'
	same "$(versions)" "$all_ours"
}

@test "a symbol that nothing exports is an error, though modpost only warns and does not name itself" {
	add_to_last_stage 'modpost-args += -w' 'cmd_modpost += 2>&1 | sed "s/modpost: //"'
	build
	echo 'void absent(void), user(void); void user(void) { absent(); }' >>"$host/share/source/$ipoib/stand-in.c"
	run build
	expect 1 'WARNING: "absent" [' 'do not compile'
}
