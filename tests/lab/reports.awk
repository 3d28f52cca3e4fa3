# SPDX-License-Identifier: GPL-2.0
# Print the reports in a kernel log: each line that starts one, and what follows
# up to the end of its trace. Exits 1 if there is any. With -v headlines=1, print
# only the lines that say what is wrong.

{
	sub(/\r$/, "")
	text = $0
	sub(/^\[ *[0-9.]+\] /, "", text)
}

text ~ /^(WARNING|BUG|Oops|UBSAN|KASAN)[: ]|^general protection fault|^Kernel panic|^kernel BUG at/ ||
text ~ /^-+\[ cut here \]|^INFO: (task .* blocked|trying to register non-static key)|detected stall/ ||
text ~ /^Call Trace:|^kmemleak: [0-9]+ new suspected|^DMA-API: .*(device driver|tracking|disabling)/ {
	found = 1
	left = 80
	if (headlines && text !~ /cut here|^Call Trace:/)
		print
}

headlines { next }

# IPoIB's own account of a timeout comes after the end of the warning.
found && !left && text ~ /: transmit timeout: latency/ && !told++ { left = 2 }

left > 0 {
	print
	left--
	if (text ~ /^---\[ end |^====================+$/)
		left = 0
}

END { exit found }
