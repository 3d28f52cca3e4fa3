#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The settings file.

load ../lib/helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	MLX5_BACKPORT_SETTINGS=$PWD/settings.conf
}

parsed() { "$top/scripts/host/settings" "$PWD" && tr '\t' = <settings; }

@test "paths start at the file's folder, and stay text" {
	printf '%s\n' 'source = my tree' 'source.6.1.0-RT = "/a # b"' 'patches=/$(touch oops);`id`' >settings.conf
	same "$(parsed)" "source=$PWD/my tree
source.6.1.0-RT=/a # b
patches=/\$(touch oops);\`id\`"
	[ ! -e oops ]
}

@test "a bad line is named, with what to do" {
	local line message
	while IFS='|' read -r line message; do
		printf 'jobs = 2\n%s\n' "$line" >settings.conf
		run "$backport" check --source "$PWD"
		expect 2 'settings.conf, line 2' "$message"
	done <<-'EOF'
		sauce = /x|unknown key 'sauce'
		source /x|key = value
		source =|has no value
		source = "/x|not closed
		source = "/x" y|after the closing quote
		jobs = many|from 1 to 999
		jobs = 3|on line 1
		newer-driver = maybe|yes or no
		plain = 2|yes or no
		fetch = later|yes or no
		vouch = yes|32 hexadecimal digits
		compiler = gcc; id|no space or special
	EOF
}

@test "a file that is missing or too large is rejected" {
	run "$backport" check --source "$PWD"
	expect 2 'cannot read the settings file'
	seq 20000 | sed 's/^/#/' >settings.conf
	run "$backport" check --source "$PWD"
	expect 2 '64 KiB'
}

@test "property: how the file is typed and saved does not matter" {
	RANDOM=3
	pick() { shift $((RANDOM % $#)) && picked=$1; }
	for _ in $(seq 60); do
		pick $'\n' $'\r\n' $'\r' && end=$picked
		pick '' $'\xef\xbb\xbf' && text=$picked
		for pair in 'source=/srv/é a=b' jobs=12; do
			pick '' "$end" "# note$end" " ; note$end" && text+=$picked
			pick '' ' ' $'\t' && gap=$picked
			pick '' '"' "'" && quote=$picked
			key=${pair%%=*}
			pick "$key" "${key^^}" && text+=$gap$picked$gap=$gap$quote${pair#*=}$quote
			pick '' '  ' ' # why' && text+=$picked$end
		done
		pick "$text" "${text%"$end"}" && text=$picked
		pick UTF-8 UTF-8 UTF-16
		[ "$picked" = UTF-8 ] || text=${text#$'\xef\xbb\xbf'}
		printf %s "$text" | iconv -f UTF-8 -t "$picked" >settings.conf
		same "$(parsed)" $'source=/srv/é a=b\njobs=12'
	done
}

@test "property: junk is rejected or understood, never half read" {
	RANDOM=5
	pieces=(source jobs patches . '=' '=' ' ' '"' "'" '#' / 7 $'\n' "\\" '%s' '[')
	rejections=0
	for _ in $(seq 80); do
		text=
		for _ in $(seq 6); do text+=${pieces[RANDOM % ${#pieces[@]}]}; done
		printf %s "$text" >settings.conf
		run parsed
		if [ "$status" -eq 0 ]; then
			run ! grep -vE '^(jobs=[0-9]+|(source(\.[^=]+)?|patches)=/.*)$' <(tr '\t' = <settings)
		else
			expect 2 ', line '
			[ ! -s settings ]
			rejections=$((rejections + 1))
		fi
	done
	[ "$rejections" -gt 0 ]
}

@test "cache = none is no folder, and an empty list is a list" {
	printf '%s\n' 'cache = None' 'disable =' 'vouch = ""' >settings.conf
	same "$(parsed)" $'cache=no\ndisable=\nvouch='
}

@test "a file that stops being text halfway is not half read" {
	{ printf 'jobs = 2\n' | iconv -t UTF-16 && printf '\0\330x\0'; } >settings.conf
	run "$backport" check --source "$PWD"
	expect 2 'settings.conf is damaged'
}
