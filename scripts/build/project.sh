# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Making one external kbuild project of a kernel's folders, so that mlx5_ib records
# the CRCs of the mlx5_core beside it. The kernel's own Makefiles stay in charge.

# project_start TREE. cc-option reads KBUILD_CFLAGS, to which RHEL 8's last stage adds
# subdir-ccflags-y unexpanded, so the answer must be had first.
project_start() {
	rm "$1/Makefile"
	cat >"$1/Kbuild" <<'END'
prefix-map := $(call cc-option,-ffile-prefix-map=$(KBUILD_EXTMOD)/=)
subdir-ccflags-y += $(prefix-map)
END
}

# project_add TREE MODULE. LINUXINCLUDE is the only way to put a patched header
# ahead of the kernel's.
project_add() {
	folder=$(module_folder "$2")
	if ! grep -qxF "obj-m += $folder/" "$1/Kbuild"; then
		echo "obj-m += $folder/" >>"$1/Kbuild"
		cat >>"$1/$folder/Makefile" <<'END'

LINUXINCLUDE := -I$(KBUILD_EXTMOD)/include -I$(KBUILD_EXTMOD)/include/uapi $(LINUXINCLUDE)
obj-y :=
obj-m :=
END
	fi
	echo "obj-m += $2.o" >>"$1/$folder/Makefile"
}
