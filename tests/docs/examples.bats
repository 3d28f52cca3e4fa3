#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The examples of the README and the tutorial run as they are written, and print what the pages show.

load ../lib/helpers
load ../lib/packages

examples() { python3 "$top/tests/docs/examples.py" "$@"; }

@test "an example that prints something else, fails or does not run is noticed" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' '```console' '$ echo one 1.2-3; echo two; echo three' 'one 4.5' ... 'th...' '```' \
		'```console exit=1' '$ false' '```' '```console other' '$ exit' '```' >page.md
	examples script page.md >commands
	sh commands | examples compare page.md
	for slip in s/one/won/ s/three/four/ s/false/true/ 's/false/exit/' 's/echo one \(.*\); echo three/echo three; echo one \1/'; do
		run -1 examples compare page.md < <(sed "$slip" commands | sh)
	done
}

@test "README: check and diagnose" {
	cd "$BATS_TEST_TMPDIR"
	ln -s "$top/scripts" "$top/tests" .
	copy_tree debian-6.1 "$PWD/linux-source-6.1"
	examples script "$top/README.md" | sh | examples compare "$top/README.md"
}

@test "README: CI runs its test command, and make knows the other" {
	same "$(examples script "$top/README.md" tests | sed -n 's/^{ \(sudo \)\?\(make test.*\)/\2/p' | xargs)" 'make test-quick make test'
	grep -qx 'exec make test' "$top/.ci/run"
	make -s -n -C "$top" test-quick | grep -q tests/run
}

# fresh SUITE KERNEL: a Debian that has only apt, make, sudo and the kernel. uname names that kernel, as if it had booted.
fresh() {
	root=$("$top/ci/root" "$1" bare) host=$BATS_TEST_TMPDIR/host
	inside() { "$top/tests/lib/enter" --network "$root" "$host" env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$@"; }
	# shellcheck disable=SC2046
	inside sh -ec 'apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install sudo "$@"' \
		sh $(kernel_fact "$2" packages | tail -n +2) &>/dev/null
	printf '#!/bin/sh\ncase "$*" in -r) echo %s ;; *) exec /bin/uname "$@" ;; esac\n' "$(kernel_fact "$2" release)" >"$host/share/uname"
	inside install /share/uname /usr/local/bin
	inside sh -c "echo 'APT::Get::Assume-Yes true;' >/etc/apt/apt.conf.d/yes"
}

# follow PAGE TAG...
follow() {
	examples script "$top/$1" "${@:2}" >"$host/share/script"
	inside env DEBIAN_FRONTEND=noninteractive sh /share/script | examples compare "$top/$1" "${@:2}"
}

from_a_clone() {
	fresh "$@"
	inside cp -R /checkout mlx5-backport
	follow docs/tutorial.md clone
}

from_the_package() {
	fresh "$@"
	install -D -t "$host/upper/root" "$(our_package deb "$version")"
	follow docs/tutorial.md package
}

two_commands() {
	fresh "$@"
	inside cp -R /checkout/. .
	sed -n '/^```console install/,/^```$/p' "$top/README.md" >"$BATS_TEST_TMPDIR/page.md"
	examples script "$BATS_TEST_TMPDIR/page.md" install | inside sh | examples compare "$BATS_TEST_TMPDIR/page.md" install
}

# bats test_tags=install
@test "README: the two commands, on a fresh Debian 12" { two_commands bookworm debian-6.1; }

# bats test_tags=install
@test "README: the two commands, on a fresh Debian 13" { two_commands trixie debian-6.12; }

# bats test_tags=install
@test "tutorial: from a clone, on a fresh Debian 12" { from_a_clone bookworm debian-6.1; }

# bats test_tags=install
@test "tutorial: from a clone, on a fresh Debian 13" { from_a_clone trixie debian-6.12; }

# bats test_tags=install
@test "tutorial: from the package, on a fresh Debian 12" { from_the_package bookworm debian-6.1; }

# bats test_tags=install
@test "tutorial: from the package, on a fresh Debian 13" { from_the_package trixie debian-6.12; }
