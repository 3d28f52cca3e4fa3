# SPDX-License-Identifier: GPL-2.0
# usage: awk -f early-macros.awk FILE...
# A macro that is set before an #include may be meant for that header, which would
# not see it if it were precompiled. Print the object of each C file that has one,
# and "%.o", which is all of them, for a header that sets one of the kernel's switches.

FNR == 1 { early = done = 0 }
done || !sub(/^[ \t]*#[ \t]*/, "") { next }

{
	macro = $2
	sub(/\(.*/, "", macro)
}

# These two are for headers that are never precompiled.
macro ~ /^(CREATE_TRACE_POINTS|UVERBS_MODULE_NAME)$/ { next }

$1 ~ /^(define|undef)$/ && FILENAME ~ /\.c$/ { early = 1 }

$1 ~ /^(define|undef)$/ && FILENAME ~ /\.h$/ &&
	macro ~ /^((pr|dev)_fmt|(VERBOSE_)?DEBUG|DYNAMIC_DEBUG_MODULE|DEFAULT_SYMBOL_NAMESPACE|__NO_FORTIFY|NOTRACE)$/ {
	print "%.o"
	done = 1
}

# A C file that is included brings its own macros.
$1 ~ /^include/ && FILENAME ~ /\.c$/ && (early || $0 ~ /\.c[">]/) {
	object = FILENAME
	sub(/^\.\//, "", object)
	sub(/c$/, "o", object)
	print object
	done = 1
}
