# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh disable=SC2034
# Running steps in a private work folder, and cleaning up however they end.

step_pid=
interrupted=
uninterruptible=

# Callers redefine this to undo their own changes.
clean_up() { :; }

finish() {
	trap '' HUP INT TERM
	clean_up
	[ -z "$work" ] || rm -rf "$work"
}

on_signal() {
	interrupted=$1
	if [ -n "$uninterruptible" ]; then
		say "interrupted; waiting for DKMS so that its changes can be undone"
		return
	fi
	trap '' HUP INT TERM
	if [ -n "$step_pid" ]; then
		kill -TERM "-$step_pid" 2>/dev/null || kill -TERM "$step_pid" 2>/dev/null || :
		wait "$step_pid" 2>/dev/null || :
		# The compilers may outlive their step for a moment.
		for _ in 1 2 3 4 5 6 7 8 9 10; do
			kill -0 "-$step_pid" 2>/dev/null || break
			sleep 0.2
		done
	fi
	say "interrupted; nothing was changed."
	exit "$1"
}

start_work() {
	trap finish EXIT
	trap 'on_signal 129' HUP
	trap 'on_signal 130' INT
	trap 'on_signal 143' TERM

	# Kbuild cannot work under a path with spaces or shell characters, and
	# /tmp is often in memory.
	case ${TMPDIR-} in
	'' | [!/]* | *[!A-Za-z0-9/._+-]*) scratch=/var/tmp ;;
	*) scratch=${TMPDIR%/} ;;
	esac
	[ -n "${TMPDIR-}" ] || [ -w "$scratch" ] || scratch=/tmp
	work=$(mktemp -d "$scratch/$name.XXXXXX") ||
		refuse "cannot make a work folder in $scratch. Set TMPDIR to a writable folder with free space."
	mkdir "$work/request" "$work/tmp" || refuse "cannot write in $work."
	export TMPDIR="$work/tmp"
}

# request NAME VALUE: pass an option to the steps, if it was given.
request() {
	[ -z "$2" ] || printf '%s\n' "$2" >"$work/request/$1" || refuse "cannot write in $work."
}

# A step gets its own process group, so that a signal reaches make's children
# through us alone, and never reaches DKMS halfway.
try_step() {
	setsid "$top/scripts/steps/$1" "$work" &
	step_pid=$!
	while :; do
		step_status=0
		wait "$step_pid" || step_status=$?
		# A signal ends the wait, and perhaps not the step.
		{ [ "$step_status" -gt 128 ] && kill -0 "$step_pid" 2>/dev/null; } || break
	done
	step_pid=
	return "$step_status"
}

steps() {
	for step; do
		try_step "$step" || exit
	done
}

# From the target kernel to the list of modules to build.
plan_steps() {
	request building yes
	steps settings target suitable "$@" find-source stage pack-source apply-fixes apply-local plan
}

# From that list to checked modules in out/.
build_steps() { steps compat glue precompile compile abi-check importers; }
