# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of uverbs-trace that need no guest. fake-driver.c stands in for the kernel.

load ../lib/helpers
. "$top/tests/lab/lib.sh"
here=$top/tests/trace

make_fakes() {
	set -- "$1" gcc -D_GNU_SOURCE -g -Wall -Wextra -Werror
	for program in client changer keys; do
		"${@:2}" -o "$1/$program" "$here/$program.c"
	done
	"${@:2}" -shared -fPIC -o "$1/fake-driver.so" "$here/fake-driver.c"
}

setup_file() {
	built=$(tracer)
	fakes=$(cached lab/trace-fakes "$(cat "$here"/*.[ch] | digest)" make_fakes)
	export built fakes PATH=$built:$fakes:$PATH
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

with_device() { timeout 60 "$here/machine" with env "LD_PRELOAD=$fakes/fake-driver.so" "$@"; }
without_device() { timeout 60 "$here/machine" without "$@"; }

# record FILE STEP...: record the client, and keep what it prints in FILE.out.
record() { with_device uverbs-trace record -o "$1" -- client "${@:2}" >"$1.out"; }

# replays STEP...: the client must print the same with no device as it did with one.
replays() {
	record calls "$@"
	[ -s calls.out ]
	run without_device uverbs-trace replay calls -- client "$@"
	expect 0
	same "$output" "$(cat calls.out)"
}

# query FILE FILTER: jq on the list of all calls.
query() { uverbs-trace show --json --all "$1" | jq -crs "$2"; }
