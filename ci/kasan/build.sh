# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What ci/kasan-kernel and ci/kasan-source share.

# keep_kernel FOLDER [MAKE-ARGUMENT]...: in a kernel that has been built, put vmlinuz and
# lib/modules in FOLDER. Leave what an external module needs, and vmlinux for addr2line.
keep_kernel() {
	kept=$1
	shift
	make -s "$@" INSTALL_MOD_PATH="$kept" DEPMOD=true modules_install
	rm -f "$kept"/lib/modules/*/build "$kept"/lib/modules/*/source
	cp arch/x86/boot/bzImage "$kept/vmlinuz"

	find . -mindepth 1 -maxdepth 1 -type d ! -name arch ! -name include ! -name scripts \
		! -name tools -exec rm -rf {} +
	find arch -mindepth 1 -maxdepth 1 -type d ! -name x86 -exec rm -rf {} +
	rm -f .tmp_* vmlinux.o vmlinux.a vmlinux.unstripped
}
