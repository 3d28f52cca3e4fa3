# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# JSON values from shell strings.

# Bytes that are not UTF-8 become U+FFFD, since JSON cannot hold them.
json_string() {
	case $1 in *[!A-Za-z0-9/._+~,\ \':\;-]*) ;; *) printf '"%s"' "$1" && return ;; esac
	JSON_TEXT=$1 awk 'BEGIN {
		for (i = 1; i < 32; i++)
			escape[sprintf("%c", i)] = sprintf("\\u%04x", i)
		escape["\""] = "\\\""
		escape["\\"] = "\\\\"
		t = "[\200-\277]"
		utf8 = "^([\302-\337]" t "|\340[\240-\277]" t "|[\341-\354\356\357]" t t \
			"|\355[\200-\237]" t "|\360[\220-\277]" t t "|[\361-\363]" t t t \
			"|\364[\200-\217]" t t ")"
		for (text = ENVIRON["JSON_TEXT"]; text != ""; text = substr(text, n + 1)) {
			c = substr(text, 1, n = 1)
			if (c in escape)
				out = out escape[c]
			else if (c !~ /[\200-\377]/)
				out = out c
			else if (match(text, utf8))
				out = out substr(text, 1, n = RLENGTH)
			else
				out = out "\\ufffd"
		}
		printf "\"%s\"", out
	}'
}

json_or_null() {
	if [ -n "$1" ]; then json_string "$1"; else printf null; fi
}

# json_array INDENT: an array of the values on standard input, one to a line.
json_array() {
	awk -v indent="$1" '
		{ printf "%s\n%s  %s", (NR > 1 ? "," : "["), indent, $0 }
		END { printf "%s", (NR ? "\n" indent "]" : "[]") }'
}
