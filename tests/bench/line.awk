# SPDX-License-Identifier: GPL-2.0-only
# Prints one line of scripts/bench's table, and exits with 1 if it misses a goal. Variables:
#   name, size, unit          what was measured
#   preen, reference, floor   the costs, in that unit
#   must, aim                 goals for reference / preen
#   limit                     the most that preen may cost
#   wall, cpu                 preen's times in ms
#   memory, reference_memory, memory_limit   in MiB
# Any may be left out. With header=1 it prints the header.

function known(value) {
	return value != "" && value != "-"
}

function number(value) {
	return known(value) ? sprintf(value + 0 < 100 ? "%.1f" : "%.0f", value) : "-"
}

function ratio(a, b) {
	return known(a) && known(b) && b > 0 ? sprintf("%.2fx", a / b) : "-"
}

function goal(value) {
	return known(value) ? value "x" : "-"
}

function verdict() {
	if (known(memory_limit) && memory + 0 >= memory_limit + 0)
		return "MISSED: " memory_limit " MiB"
	if (known(limit))
		return (preen + 0 < limit + 0 ? "under " : "MISSED: ") limit
	if (!known(must) || !known(reference))
		return ""
	if (reference + 0 < must * preen)
		return "MISSED"
	return known(aim) && reference + 0 >= aim * preen ? "aim" : "must"
}

END {
	format = "%-26s %-5s %-9s %7s %7s %7s %8s %8s %5s %5s %7s %7s %6s %7s  %s\n"
	if (header) {
		printf format, "row", "size", "unit", "preen", "ref", "floor", "speed-up", "of floor",
			"must", "aim", "wall ms", "cpu ms", "MiB", "ref MiB", "reached"
		exit
	}
	printf format, name, size, unit, number(preen), number(reference), number(floor),
		ratio(reference, preen), ratio(preen, floor), goal(must), goal(aim), number(wall),
		number(cpu), number(memory), number(reference_memory), verdict()
	exit verdict() ~ /^MISSED/
}
