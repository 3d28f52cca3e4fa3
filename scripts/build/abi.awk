# SPDX-License-Identifier: GPL-2.0
# usage: awk -v modules='A B' -f abi.awk KERNEL-SYMVERS OUR-SYMVERS
# Print each difference between the exports of those modules, then their count.
# A line holds a CRC, a symbol, a module, a licence class and a namespace.

BEGIN {
	FS = "\t"
	for (i = split(modules, list, " "); i > 0; i--)
		replaced[list[i]] = 1
}

{
	module = $3
	sub(/.*\//, "", module)
	sub(/\.ko$/, "", module)
	if (!(module in replaced))
		next
	side = FILENAME == ARGV[1] ? "kernel" : "ours"
	crc[side, $2] = $1
	class[side, $2] = module " " $4 ($5 == "" ? "" : " " $5)
	symbols[$2] = 1
}

END {
	for (symbol in symbols) {
		if (!(("ours", symbol) in crc))
			print symbol ": no longer exported"
		else if (!(("kernel", symbol) in crc))
			print symbol ": not exported by the kernel's module"
		else if (crc["kernel", symbol] != crc["ours", symbol])
			print symbol ": CRC " crc["ours", symbol] ", the kernel has " crc["kernel", symbol]
		else if (class["kernel", symbol] != class["ours", symbol])
			print symbol ": " class["ours", symbol] ", the kernel has " class["kernel", symbol]
		else
			same++
	}
	print same + 0
}
