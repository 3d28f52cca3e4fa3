#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The scan command: its input, its output and its failures.

load ../lib/helpers
load ../lib/rules

# Debian has the schema only in the source of a package.
fetch_schema() {
	(cd "$1" && "$top/ci/apt" bookworm-source apt-get -qq source --download-only python-sarif-python-om &&
		tar -xOf ./*.orig.tar.* --wildcards '*/sarif-2.1.0*.json' >schema.json)
}
sarif_schema() { echo "$(cached sarif 2.1.0 fetch_schema)/schema.json"; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '%s\n' '#include <rdma/ib_verbs.h>' 'int post(struct ib_qp *qp)' '{' '	struct ib_send_wr wr = {};' \
		'	wr.opcode = IB_WR_RDMA_READ;' '	return ib_post_send(qp, &wr, NULL);' '}' >bad.c
	sed s/RDMA_READ/SEND/ bad.c >good.c
}

@test "a finding is file:line: rule: message, and exits 1; clean code exits 0" {
	run --separate-stderr scan bad.c good.c ./bad.c
	expect 1 '2 files checked'
	same "$output" "bad.c:5: wr-container: IB_WR_RDMA_READ needs a struct ib_rdma_wr, but 'wr' is a bare struct ib_send_wr; make it the .wr of one [coccinelle, rdmacheck]"
	run --separate-stderr scan good.c
	expect 0
	[ -z "$output" ]
	scan --rule field-span bad.c
}

@test "without --kernel-source it uses what is installed, or what it knows itself" {
	run "$backport" scan bad.c
	expect 1 'bad.c:5: wr-container'
}

@test "any name, line end or encoding gives the same finding" {
	mkdir 'a folder'
	sed 's/$/\r/' bad.c >'a folder/$(touch oops) "crlf".c'
	printf '\357\273\277' | cat - bad.c >'a folder/-bom.c'
	iconv -t UTF-16 bad.c >'a folder/é.c'
	sed $'1s|$| /* caf\xe9 */|' bad.c | head -c -1 >'a folder/latin.c'
	run --separate-stderr scan --json 'a folder'
	expect 1
	same "$(jq -c '[.checked, .findings[].line]' <<<"$output")" '[4,5,5,5,5]'
	same "$(jq -r '.findings[0].file' <<<"$output")" 'a folder/$(touch oops) "crlf".c'
	[ -z "$(find . -name oops)" ]
}

@test "a waiver needs its rule and a reason" {
	waive() { sed "5i\\\\t$1" bad.c >waived.c && run --separate-stderr scan --json waived.c; }
	waive '/*\n\t * mlx5-backport: allow wr-container: this driver\n\t * never looks\n\t */'
	expect 0
	same "$(jq -r '.waived[0].reason' <<<"$output")" 'this driver never looks'
	waive '// mlx5-backport: allow wr-container'
	expect 1 'needs a reason'
	waive '// mlx5-backport: allow field-span: another rule'
	expect 1
	sed '4s|$| // mlx5-backport: allow wr-container: for another line|' bad.c >waived.c
	run scan waived.c
	expect 1
}

@test "SARIF has the rule, the place, the waiver and what was not checked" {
	sed '5s|$| // mlx5-backport: allow wr-container: known|' bad.c >'was waived.c'
	head -n 5 good.c >cut.c
	run --separate-stderr scan --sarif .
	expect 1
	same "$(jq -c '[.version, (.runs[0] | .invocations[0].executionSuccessful, (.results[] | .ruleId,
		(.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine), .suppressions[].justification))]' <<<"$output")" \
		'["2.1.0",false,"wr-container","bad.c",5,"wr-container","was%20waived.c",5,"known"]'
}

@test "SARIF fits its schema, has each rule's help, and has paths under a root" {
	mkdir -p 'one/in here' two
	cp bad.c 'one/in here/a:b.c'
	head -n 5 good.c >one/cut.c
	(cd two && scan --sarif ../one "$PWD/../bad.c") >out.sarif || [ $? -eq 1 ]
	same "$(jq -c '.runs[0] | [.originalUriBaseIds.SRCROOT.uri, ([.. | .artifactLocation? // empty | .uriBaseId + "/" + .uri] | sort),
		[.tool.driver.rules[].help.text | length > 80], .results[0].properties.foundBy]' out.sarif)" \
		'["file://'"$PWD"'/",["SRCROOT/bad.c","SRCROOT/one/cut.c","SRCROOT/one/in%20here/a%3Ab.c"],[true,true,true],["coccinelle","rdmacheck"]]'
	schema=${SARIF_SCHEMA:-$(sarif_schema)}
	/usr/bin/python3 -m jsonschema -i out.sarif "$schema"
	jq '.runs[0].results[0].level = "grave"' out.sarif >wrong.sarif
	run ! /usr/bin/python3 -m jsonschema -i wrong.sarif "$schema"
}

@test "a file whose name looks like an option is scanned after --" {
	cp bad.c ./-n.c
	cp bad.c ./--json
	run --separate-stderr scan good.c --jobs 1 -- -n.c --json
	expect 1 '3 files checked' '-n.c:5: wr-container' '--json:5: wr-container'
}

@test "each finding says which of the two found it, and a waiver covers both" {
	printf '%s\n' '#include "ring.h"' 'void fill(struct ring *ring, void *from) { memset(ring->name, 0, 9); }' >span.c
	echo 'struct ring { char name[8]; int next; };' >ring.h
	run --separate-stderr scan --json bad.c span.c
	same "$(jq -c '[.findings[].found_by]' <<<"$output")" '[["coccinelle","rdmacheck"],["rdmacheck"]]'

	program=$(command -v spatch)
	mkdir bin
	printf '#!/bin/sh\ncase "$*" in *wr-container*) echo "./0.c:2:1-2: WARNING: odd" ;; *) exec %s "$@" ;; esac\n' "$program" >bin/spatch
	chmod +x bin/spatch
	PATH=$PWD/bin:$PATH run scan good.c
	expect 1 'good.c:2: wr-container: odd [coccinelle]'
	sed -i '2s|$| // mlx5-backport: allow wr-container: known|' good.c
	PATH=$PWD/bin:$PATH run scan good.c
	expect 0 '1 waived'
}

@test "what cannot be parsed is not checked, and never clean" {
	head -n 5 good.c >cut.c
	printf 'int f(void)\n{\n\treturn 1 +* / 2 if;\n}\n' >nonsense.c
	echo 'This is ) no C at all.' >prose.c
	head -c 100 /dev/zero >binary.c
	truncate -s 9M huge.c
	for file in cut.c nonsense.c prose.c binary.c huge.c; do
		run scan good.c "$file"
		expect 2 "$file:" 'not checked' '1 files checked, 1 not'
	done
	cat bad.c nonsense.c >both.c
	run scan both.c
	expect 1 'both.c:5: wr-container' 'both.c:10: not checked'
}

@test "nor is a file on which spatch hangs or dies" {
	mkdir bin
	printf '#!/bin/sh\nexec sleep 60\n' >bin/spatch
	chmod +x bin/spatch
	PATH=$PWD/bin:$PATH run scan --timeout 0.5 good.c
	expect 2 'not checked: spatch took more than 0.5 s'
	printf '#!/bin/sh\necho out of memory; exit 3\n' >bin/spatch
	PATH=$PWD/bin:$PATH run scan good.c
	expect 2 'not checked: spatch failed: out of memory'
}

@test "wrong usage and missing input exit 2" {
	mkdir empty
	local arguments message
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086
		run "$backport" scan $arguments
		expect 2 "$message"
	done <<-'EOF'
		|PATH
		missing.c|does not exist
		empty|holds no C file
		--kernel-source empty good.c|has no include/linux
		--rule other good.c|invalid choice
		--json --sarif good.c|not allowed
		--jobs 0 good.c|1 to 999
	EOF
}

@test "a folder gets progress" {
	mkdir many
	for n in $(seq 30); do echo "int n$n;" >"many/$n.c"; done
	run --separate-stderr scan many
	expect 0 'scanned 30 of 30 files'
}

@test "an interrupt ends spatch too, and leaves no files" {
	mkdir bin tmp
	printf '#!/bin/sh\necho $$ >"%s/pid"\nexec sleep 60\n' "$PWD" >bin/spatch
	chmod +x bin/spatch
	PATH=$PWD/bin:$PATH TMPDIR=$PWD/tmp "$backport" scan --kernel-source "$headers" good.c 3>&- &
	for _ in $(seq 200); do [ -s pid ] || sleep 0.1; done
	kill $!
	wait $! || status=$?
	same "$status" 143
	sleep 0.2
	run ! grep -sE '^State:.[^Z]' "/proc/$(cat pid)/status"
	[ -z "$(ls -A tmp)" ]
}
