#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# clean_scaling.sh [MIB]: ten times the input costs about ten times the CPU time and no more
# memory, also in the worst cases.
set -euo pipefail
small=${1:-256}
status=0

# Prints the user time in ms and the peak memory in KiB. System time is the page cache's.
cost() {
	/usr/bin/time -o cost -f '%U %M' "$@" trace.bin >/dev/null 2>log || {
		cat log >&2
		return 1
	}
	awk '{ printf "%d %d\n", $1 * 1000, $2 }' cost
}

measure() {
	gen_trace "${@:2}" "$1M" >trace.bin
	cost preen clean --clock-rate 2.6GHz --check
	cost preen clean --clock-rate 2.6GHz
	rm trace.clean
	cost ftsort -c 2.6
	rm trace.bin
}

for recipe in --cpus=1 --cpus=16 --shape={all-holes,silent-cpu,unbounded,late-bound}; do
	measure "$small" "$recipe" >small.times
	measure $((10 * small)) "$recipe" >large.times
	while read -r command small_ms small_kib large_ms large_kib; do
		verdict=ok
		# Quadratic would be 100 times. Each core that a small file leaves idle adds a buffer.
		if ((large_ms > 20 * small_ms + 500 || large_kib > small_kib + 16384 ||
			large_kib > 65536)); then
			verdict=FAILED
			status=1
		fi
		printf '%-20s %-7s %6d ms %6d KiB -> %6d ms %6d KiB  %s\n' "$recipe" "$command" \
			"$small_ms" "$small_kib" "$large_ms" "$large_kib" "$verdict"
	done < <(paste <(printf '%s\n' check clean ftsort) small.times large.times)
done
exit "$status"
