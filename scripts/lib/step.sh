# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The start of every step. Its only argument is the folder of facts (see facts.sh).
# $work is a folder of its own, which no other step reads.

facts=${1:?usage: ${0##*/} FACTS}
work=$facts/.${0##*/}
. "$top/scripts/lib/common.sh"
. "$top/scripts/lib/modules.sh"
this_step=${0##*/}
mkdir -p "$work" || refuse "cannot write in $facts. Free some space, or set TMPDIR to a larger disk."

# substep STEP: run another step as a part of this one.
substep() { "$top/scripts/$1" "$facts"; }

step_exit() {
	[ "$1" -eq 0 ] || [ -n "$explained" ] ||
		refuse "the step '$this_step' failed; the message above has the cause."
}
trap 'step_exit $?' EXIT
