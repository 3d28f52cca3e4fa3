#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# docs/commands.md, the manual page, --help and the completion must have exactly the commands,
# options and settings that the code parses. Each of them is read into lines of these forms:
#   command NAME	there is such a command
#   command NAME OPTION	it takes that option
#   option OPTION	the option is described
#   setting KEY		the setting is described

load ../lib/helpers

# The tests that plant a fault point this at a copy.
setup() { root=$top; }

options_in() { grep -oE -e '--[a-z][a-z-]*' || :; }

# synopses: read lines that start with a command's name, and go on with its options.
synopses() {
	local command rest
	while read -r command rest; do
		echo "command $command"
		options_in <<<"$rest" | sed "s/^/command $command /"
	done
}

# Run the end of the script, which chooses the command, with a "parse" that prints what it accepts.
# scan has a parser of its own.
accepted_by() {
	sh -c 'parse() { echo "$1" && exit; }
		cmd_diagnose() { parse "$diagnosing"; }
		cmd_scan() { grep -F "add_argument(" "$0/tools/rdmacheck/scan.py" | cut -d , -f 1; }
		eval "$(sed -n "/^command=/,\$p" "$0/scripts/mlx5-backport")"' "$root" "$1" | tr '\n' ' '
}

parsed_commands() {
	local command
	sed -n '/^case $command in/,$ s/^\([a-z][a-z-]*\)).*/\1/p' "$root/scripts/mlx5-backport" |
		while read -r command; do echo "$command $(accepted_by "$command")"; done | synopses
}

# The keys are in the patterns that settings.awk matches them against.
parsed_settings() {
	sed -n 's|.*tolower(key) ~ /^\(.*\)$/.*|\1|p' "$root/scripts/lib/settings.awk" |
		sed 's/\\\.\[.*/.RELEASE/; s/\[-_\]/-/g; s/[()]//g' | tr '|' '\n' | sed 's/^/setting /'
}

in_code() {
	local commands
	commands=$(parsed_commands)
	echo "$commands"
	{ echo "$commands" && sed -n '/^case $command in/,$ s/^\(-[^)]*\)).*/\1/p' "$root/scripts/mlx5-backport"; } |
		options_in | sed 's/^/option /'
	parsed_settings
}

reference_section() { awk -v title="## $1" '/^## / { inside = $0 == title } inside' "$root/docs/commands.md"; }

# A command has a heading, and its synopsis is the block of code right under that.
in_reference() {
	reference_section Commands | awk '
		/^### / { name = $2; gsub(/`/, "", name); print name; next }
		/^[^ ]/ { name = "" }
		name && /^    / { print name, $0 }' | synopses
	reference_section Options | grep '^| `' | cut -d '|' -f 2 | options_in | sed 's/^/option /'
	reference_section Settings | sed -n 's/^| `\([^`]*\)` |.*/setting \1/p'
}

manual_section() {
	sed 's/\\-/-/g; s/\\f[BIRP]//g' "$root/packaging/man/mlx5-backport.1" |
		awk -v title=".SH $1" '/^\.SH / { inside = $0 == title } inside'
}

manual_tags() { manual_section "$1" | sed -n '/^\.TP/ { n; s/^\.[BIR]* //; p; }'; }

in_manual_page() {
	manual_section COMMANDS | awk '$1 == ".SY" { name = $2 } $1 == ".YS" { name = "" } name { print name, $0 }' | synopses
	manual_tags OPTIONS | options_in | sed 's/^/option /'
	manual_tags SETTINGS | sed 's/ .*//; s/^/setting /'
}

# The lines of a synopsis start with the command's name or a bracket, and its summary with a word.
in_help() {
	local help
	help=$("$root/scripts/mlx5-backport" --help)
	awk '/^Options:/ { exit } /^  [a-z]/ { name = $1 } /^  [a-z]|^ +\[/ { print name, $0 }' <<<"$help" | synopses
	grep -E '^  -' <<<"$help" | sed -E 's/^  //; s/  .*//' | options_in | sed 's/^/option /'
	sed -n '/^Settings/,/^$/ s/^  //p' <<<"$help" | tr -s ', ' '\n' | sed 's/^/setting /'
}

# completions WORD...: what Bash offers for the last word.
completions() {
	. "$root/packaging/completion.bash"
	COMP_WORDS=(mlx5-backport "$@") COMP_CWORD=$#
	_mlx5_backport || :
	printf '%s\n' "${COMPREPLY[@]}" | grep -vx -e --help -e --version
}

in_completion() {
	local command
	for command in $(completions ''); do
		echo "$command $(completions "$command" -- | tr '\n' ' ')"
	done | synopses
}

# agrees PLACE [KIND]: print what it lacks and what it invents, and fail if there is any.
agrees() {
	! comm -3 <(in_code | grep "^${2-}" | sort -u) <("in_$1" | sort -u) |
		sed "s/^\t/$1 invents /; t; s/^/$1 lacks /" | grep .
}

# plant FILE SED-SCRIPT: make that change in a copy of the project.
plant() {
	if [ "$root" = "$top" ]; then
		root=$BATS_TEST_TMPDIR
		(cd "$top" && cp -R --parents dkms.conf docs packaging scripts tools/rdmacheck/scan.py \
			./*/module.conf ./*/*/module.conf "$root")
	fi
	sed -i "$2" "$root/$1"
}

@test "the reference agrees with the code" {
	agrees reference
}

@test "the manual page agrees with the code" {
	agrees manual_page
}

@test "--help agrees with the code" {
	agrees help
}

@test "the completion agrees with the code" {
	agrees completion command
	same "$(completions package --format = r)" rpm
}

@test "the refusal of an unknown setting lists the keys that are parsed" {
	run awk -f "$top/scripts/lib/settings.awk" <<<'colour = blue'
	expect 2 'the keys are '
	same "$(sed 's/.*the keys are //; s/ and /, /; s/, /\n/g' <<<"$output" | sort)" "$(parsed_settings | cut -d ' ' -f 2 | sort)"
}

@test "a command, an option or a setting that only the code has is noticed in each place" {
	plant scripts/mlx5-backport 's/^fetch) parse --kernel/tidy) parse --json "$@" ;;\nfetch) parse "--kernel --json"/'
	plant tools/rdmacheck/scan.py '/"--kernel-source"/ { p; s/--kernel-source/--deep/; }'
	plant scripts/lib/settings.awk 's/(source|patches|/&colour|/'
	for place in reference manual_page help; do
		run agrees "$place"
		expect 1 'lacks command tidy' 'lacks command fetch --json' 'lacks command scan --deep' 'lacks option --deep' \
			'lacks setting colour'
		expect_no 'command check'
	done
	run agrees completion command
	expect 1 'lacks command tidy' 'lacks command fetch --json'
}

@test "a command, an option or a setting that the code has lost is noticed in each place" {
	plant scripts/mlx5-backport '/^unpick) parse/d; /^reload) parse/ s/--stock //; /^repo) parse/ s/--jobs //'
	plant scripts/lib/settings.awk 's/|compiler|/|/'
	for place in reference manual_page help; do
		run agrees "$place"
		expect 1 'invents command unpick' 'invents command repo --jobs' 'invents option --stock' 'invents setting compiler'
		expect_no lacks
	done
	run agrees completion command
	expect 1 'invents command unpick' 'invents command repo --jobs'
}
