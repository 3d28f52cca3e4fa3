# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Why a kernel lacks our modules: autoinstall "failed", or the operator
# "declined" by uninstalling. docs/commands.md gives the format.

. "$top/scripts/host/unit.sh"

records=$state_dir/kernels
log_dir=/var/log/$name

# record_field RELEASE KEY
record_field() { [ ! -r "$records/$1" ] || field "$2" "$records/$1"; }

recorded_kernels() {
	for record in "$records"/*; do
		[ ! -f "$record" ] || echo "${record##*/}"
	done
}

# write_record RELEASE RESULT [LINE]...
write_record() {
	record=$records/$1 result=$2
	shift 2
	mkdir -p "$records" && printf '%s\n' 'Format: 1' "Result: $result" "$@" >"$records/.new" &&
		mv "$records/.new" "$record" && return
	say "warning: cannot write $record, so status will not know of this"
}

drop_record() {
	unqueue "$1"
	rm -f "$records/$1" "$log_dir/$1.log"
	rmdir "$records" "$state_dir" "$log_dir" 2>/dev/null || :
}

drop_records() {
	for recorded in $(recorded_kernels); do
		drop_record "$recorded"
	done
}
