# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# In the guest: print what a call, and a round of posting and polling, cost under each
# tracer. Each line is a name and the median of three runs, which take turns.
# shellcheck source=tests/lab/guest/lib.sh
. /lab/lib.sh
cd /run || exit

# take NAME STEP COUNT [TRACER]...
take() {
	name=$1 step=$2 count=$3
	shift 3
	"$@" verbs-cycle mlx5_0 "$step" "$count" >output
	sed -n 's/^nanoseconds each: //p' output >>"$name.figures"
	sed -n 's/^peak KiB: //p' output >>"${name}_kib.figures"
}

for _ in 1 2 3; do
	take call_plain query 3000
	take call_strace query 3000 strace -e ioctl -o straced
	take call_record query 3000 uverbs-trace record -o calls --
	take post_plain post 10000
	take post_record post 10000 uverbs-trace record -o posts --
done
take few_posts post 100 uverbs-trace record -o few --
take many_calls query 100000 uverbs-trace record -o calls --

for file in *.figures; do
	echo "${file%.*} $(sort -n "$file" | head -n 2 | tail -n 1)"
done
echo "post_calls $(($(uverbs-trace show --json posts | wc -l) - $(uverbs-trace show --json few | wc -l)))"
