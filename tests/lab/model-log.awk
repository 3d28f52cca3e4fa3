# SPDX-License-Identifier: GPL-2.0
# Print the model's log without its trace. Lines that differ only in their numbers are
# printed once, with a count, so that one refusal cannot hide the others.

/^cxsim: port [01]: trace: / { next }

{
	kind = $0
	gsub(/0x[0-9a-f]+|[0-9]+/, "N", kind)
	if (!count[kind]++) {
		kinds[++seen] = kind
		first[kind] = $0
	}
}

END {
	for (n = 1; n <= seen; n++)
		print first[kinds[n]] (count[kinds[n]] > 1 ? " (and " count[kinds[n]] - 1 " more like it)" : "")
}
