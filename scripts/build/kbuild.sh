# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Running the target kernel's kbuild on a folder of ours.

. "$top/scripts/lib/distribution.sh"

need make make 'build the modules'
# make follows links, and kbuild hands the real paths to the shell unquoted.
for kbuild_path in "$(fact common-headers)" "$(fact headers)"; do
	kbuild_path=$(readlink -f -- "$kbuild_path")
	case $kbuild_path in *[!A-Za-z0-9/._+~-]*)
		refuse "kbuild cannot use the headers in '$kbuild_path', because of a space or special character in the path. Move them." ;;
	esac
done
unset MAKEFLAGS MFLAGS MAKELEVEL KERNELRELEASE LLVM LLVM_IAS

jobs=$(fact request/jobs)
: "${jobs:=$(setting jobs)}"
if [ -z "$jobs" ]; then
	# One job a core, as far as there is half a GiB for each.
	jobs=$(awk -v cores="$(nproc)" '
		$1 == "MemAvailable:" { room = int($2 / 524288) }
		END { print (room == "" || room > cores ? cores : room < 1 ? 1 : room) }' \
		/proc/meminfo 2>/dev/null) || jobs=$(nproc)
fi

# compiler_kind COMMAND: its family and major version, such as "clang 14".
compiler_kind() {
	"$1" -dM -E -x c /dev/null 2>/dev/null | awk '
		$2 == "__clang_major__" { clang = $3 }
		$2 == "__GNUC__" { gcc = $3 }
		END { print (clang ? "clang " clang : gcc ? "gcc " gcc : "") }'
}

# configured_major SYMBOL: the major number of a tool's version in the configuration.
configured_major() { config "$1" | sed 's/....$//'; }

# Set $compiler, unless kbuild's own choice is the right one.
choose_compiler() {
	family=gcc compiler=$(setting compiler)
	[ "$(config CC_IS_CLANG)" != y ] || family=clang
	if [ -n "$compiler" ]; then
		have "$compiler" || refuse "there is no compiler '$compiler'. Install it, or change 'compiler' in $(fact settings-file)."
		case $(compiler_kind "$compiler") in "$family "*) return ;; esac
		refuse "$(fact release) was built with $family, and '$compiler' is no $family. Change 'compiler' in $(fact settings-file)."
	elif [ "$family" = clang ]; then
		major=$(configured_major CLANG_VERSION)
		for compiler in "clang-$major" clang; do
			[ "$(compiler_kind "$compiler")" != "clang $major" ] || return 0
		done
		refuse "$(fact release) was built with clang $major, which is not installed. Install the package clang-$major, or name a compiler with 'compiler' in $(fact settings-file)."
	elif [ -z "$(fact cross)" ]; then
		use_distribution "$(fact distribution)"
		[ -z "$(compiler_folder)" ] || PATH=$(compiler_folder):$PATH
		[ -z "$(missing_compiler)" ] ||
			refuse "$(fact release) was built with a gcc that is not installed. Install the package $(missing_compiler), or name a compiler with 'compiler' in $(fact settings-file)."
	fi
}

# use_llvm_tool VARIABLE NAME PACKAGE: the one in $llvm_folder or of version $major, if there is a choice.
use_llvm_tool() {
	for tool in ${llvm_folder:+"$llvm_folder/$2-$major" "$llvm_folder/$2"} "$2-$major" "$2"; do
		case $tool in *[!A-Za-z0-9/._+-]*) continue ;; esac
		! have "$tool" || { toolchain="$toolchain $1=$tool" && return; }
	done
	refuse "$(fact release) was built with $2, which is not installed. Install the package $3."
}

# Set $toolchain to make's arguments for the tools that built the kernel. LLVM=1 would
# mean whichever clang is the default, also for a kernel that gcc compiled.
choose_toolchain() {
	choose_compiler
	toolchain=${compiler:+CC=$compiler} llvm_folder='' major=$(configured_major LLD_VERSION)
	if [ "$family" = clang ]; then
		major=$(compiler_kind "$compiler" | cut -d ' ' -f 2)
		llvm_folder=$(dirname "$(readlink -f "$(command -v "$compiler")")")
		[ "$(config AS_IS_LLVM)" != y ] || toolchain="$toolchain LLVM_IAS=1"
		[ "$(config AS_IS_GNU)" != y ] || toolchain="$toolchain LLVM_IAS=0"
	fi
	[ "$(config LD_IS_LLD)" != y ] || use_llvm_tool LD ld.lld "lld-$major"
	# binutils cannot read the objects of link-time optimisation, and may be for another machine.
	if [ "$family$(config LD_IS_LLD)" = clangy ]; then
		for variable in AR NM OBJCOPY OBJDUMP READELF STRIP; do
			use_llvm_tool "$variable" "llvm-$(echo "$variable" | tr '[:upper:]' '[:lower:]')" "llvm-$major"
		done
	fi
}
choose_toolchain

# kernel_make ARGUMENT...
kernel_make() {
	if [ -n "$(fact cross)" ]; then
		set -- "$@" "ARCH=$(fact machine | sed s/aarch64/arm64/)" "CROSS_COMPILE=$(fact cross)"
	fi
	if [ -f "$facts/request/make-arguments" ]; then
		while read -r argument; do
			# dkms adds these, and names the default version of each tool.
			case $argument in CC=* | LD=* | LLVM=*) ;; *) set -- "$@" "$argument" ;; esac
		done <"$facts/request/make-arguments"
	fi
	# shellcheck disable=SC2086
	make -C "$(fact headers)" "$@" $toolchain
}

# kbuild FOLDER ARGUMENT...
kbuild() {
	kbuild_folder=$1
	shift
	kernel_make -j "$jobs" M="$kbuild_folder" "$@" 2>&1
}

# The command of the C compiler that kbuild runs, which may have a wrapper before it.
# Distributions set it in their headers, so ask a target that only prints a variable.
kernel_compiler() {
	# shellcheck disable=SC2016
	kernel_make -s --no-print-directory kernelversion 'KERNELVERSION=$(CC)' 2>/dev/null | grep .
}

# show_failure LOG FOLDER: print what went wrong, and refuse if no compiler ran.
show_failure() {
	grep -vE '^(  [A-Z]+ |make.*(Entering|Leaving) directory)' "$1" | sed "s|$2/||g" | tail -n 30 >&2
	if grep -qE '(gcc|clang|cc)[^ ]*: (command )?(not found|No such file)' "$1"; then
		refuse "the compiler for $(fact release) is missing. Install the one named above."
	fi
}
