# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The programs on a guest's PATH: uverbs-trace, mlx5-traffic, and one for each verbs-*.c of tests/lab.
# This is part of lib.sh, but not of the key of the drivers' cache.

# tool_make TOOL TARGET FOLDER: run the Makefile in that folder of tools.
tool_make() { env -u MAKEFLAGS make -s -C "$top/tools/$1" "O=$3" WERROR=-Werror "$2"; }

tracer() { cached lab/tracer "$(contents tools/uverbs-trace | digest)" tool_make uverbs-trace all; }

# The guest's Debian has the headers and the libraries, and this machine the compiler.
make_programs() {
	for source in "$lab"/verbs-*.c; do
		gcc -O1 -g -Wall -Wextra -Werror -idirafter "$1/usr/include" -o "$3/$(basename "$source" .c)" "$source" \
			"$1/usr/lib/x86_64-linux-gnu/libibverbs.so.1" \
			-Wl,--unresolved-symbols=ignore-in-shared-libs
	done
	cp "$2"/* "$3"
	tool_make traffic all "$3"
}

programs() {
	guest_root=$("$top/ci/root" trixie guest)
	built=$(tracer)
	cached lab/programs "$({ echo "$guest_root $built" && contents tools/traffic && cat "$lab/programs.sh" "$lab"/verbs*.[ch]; } | digest)" \
		make_programs "$guest_root" "$built"
}
