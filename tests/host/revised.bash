# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The next revision of the guest's old kernel, under the same release name. Its one
# change to the driver is in a line that mlx5_core logs for each card.

revised_version=$(kernel_fact "$old_kernel" version)+deb2

make_revised() {
	local changes=$1/host
	say "compiling the next revision of $old_kernel"
	copy_tree "$old_kernel" "$changes/share/source"
	sed -i 's/"firmware version: /"revised firmware: /' "$changes/share/source/$core/main.c"
	source_package "$old_kernel" "$changes/share/source" "$1/revised-source.deb" "$revised_version"
	copy_checkout "$changes/share/product" "$version"
	cp "$guest/make" "$1/revised-source.deb" "$changes/share"
	mkdir "$changes/share/compiled"
	"$top/tests/lib/enter" "$root" "$changes" sh -ec 'PATH=/share:$PATH
		sed -i "s/Debian [^\"]*/Debian $1/" /lib/modules/$0/build/include/generated/package.h
		sed -i "/^Package: linux-.*-$0/,/^Version: /s/^Version: .*/Version: $1/" /var/lib/dpkg/status
		/share/product/scripts/mlx5-backport build --kernel $0 --source /share/revised-source.deb' "$old" "$revised_version"
	mv "$changes/share/compiled" "$1"
	rm -rf --one-file-system "$changes"
}

# Put /lab/revised-source.deb in the guests, with what kbuild makes of it.
prepare_revised() {
	local key
	key=$({ compiled_from && echo "$version" && contents tests/host/revised.bash; } | digest)
	cp -R "$(cached "fleet/revised/$old_kernel" "$key" make_revised)/." "$guest/revise" "$disks/files"
}
