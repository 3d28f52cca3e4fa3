# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What steps tell each other: a file or folder in $facts for each fact. A step declares
# those that it uses. The commands, which declare nothing, may use any.

reads() { readable="${readable-} $*"; }
writes() { readable="${readable-} $*" writable="${writable-} $*"; }

# The caller may be in a command substitution, where exit alone would go unnoticed.
undeclared() {
	say "the step ${this_step-} $1 the fact '$2' without declaring it. That is a fault in $name; please report it."
	kill "$$"
	exit 1
}

may_read() { [ -z "${this_step-}" ] || has_word "$1" "${readable-}" || undeclared reads "$1"; }

has_fact() { may_read "$1" && [ -e "$facts/$1" ]; }

# fact NAME: its value, or nothing if no step has set it.
fact() {
	has_fact "$1" || return 0
	while IFS= read -r fact_line || [ -n "$fact_line" ]; do printf '%s\n' "$fact_line"; done <"$facts/$1"
}

set_fact() {
	[ -z "${this_step-}" ] || has_word "$1" "${writable-}" || undeclared writes "$1"
	printf '%s\n' "$2" >"$facts/$1"
}

# config SYMBOL: its value in the target kernel's configuration.
config() { may_read config && sed -n "s/^CONFIG_$1=//p" "$facts/config"; }

# setting KEY: its value, from $settings or else as the step "settings" left it.
setting() {
	while IFS= read -r setting_line; do
		case $setting_line in "$1$tab"*) printf '%s\n' "${setting_line#*"$tab"}" ;; esac
	done <<END
${settings-$(fact settings)}
END
}
