# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Running the target kernel's kbuild on a folder of ours.

need make make 'build the modules'
case $(fact headers) in *[!A-Za-z0-9/._+~-]*)
	refuse "kbuild cannot use the headers in '$(fact headers)', because of a space or special character in the path. Move them." ;;
esac
unset MAKEFLAGS MFLAGS MAKELEVEL KERNELRELEASE

jobs=$(fact request/jobs)
: "${jobs:=$(setting jobs)}"
if [ -z "$jobs" ]; then
	# One job a core, as far as there is half a GiB for each.
	jobs=$(awk -v cores="$(nproc)" '
		$1 == "MemAvailable:" { room = int($2 / 524288) }
		END { print (room == "" || room > cores ? cores : room < 1 ? 1 : room) }' \
		/proc/meminfo 2>/dev/null) || jobs=$(nproc)
fi

# kbuild FOLDER ARGUMENT...
kbuild() {
	kbuild_folder=$1
	shift
	[ "$(config CC_IS_CLANG)" != y ] || set -- "$@" CC=clang
	[ "$(config LD_IS_LLD)" != y ] || set -- "$@" LLVM=1
	if [ -n "$(fact cross)" ]; then
		set -- "$@" "ARCH=$(fact machine | sed s/aarch64/arm64/)" "CROSS_COMPILE=$(fact cross)"
	fi
	if [ -f "$work/request/make-arguments" ]; then
		while read -r argument; do
			set -- "$@" "$argument"
		done <"$work/request/make-arguments"
	fi
	make -C "$(fact headers)" -j "$jobs" M="$kbuild_folder" "$@" 2>&1
}

# show_failure LOG FOLDER: print what went wrong, and refuse if no compiler ran.
show_failure() {
	grep -vE '^(  [A-Z]+ |make.*(Entering|Leaving) directory)' "$1" | sed "s|$2/||g" | tail -n 30 >&2
	if grep -qE '(gcc|clang|cc)[^ ]*: (command )?(not found|No such file)' "$1"; then
		refuse "the compiler for $(fact release) is missing. Install the one named above."
	fi
}
