#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: stats-memory.sh [MIB]
# `preen stats` stays under 64 MiB on inputs of that size, whatever their distribution.
set -euo pipefail
mib=${1:-2560}

check() {
	/usr/bin/time -o memory -f %M preen stats --format csv "$@" >stats.csv 2>messages ||
		{ cat messages && exit 1; }
	echo "$(<memory) KiB: $*"
	(($(<memory) < 64 * 1024 && $(wc -l <stats.csv) > 1))
}

gen_trace --locks --cpus 256 "$((mib / 2))M" >a.bin
ln a.bin b.bin
check a.bin b.bin --clock-rate 2.6GHz
check a.bin b.bin --by cpu --worst 2
rm a.bin b.bin

/usr/bin/python3 - "$mib" <<-END
	import sys, numpy
	with open("overhead=CXS.float32", "wb") as file:
	    for seed in range(int(sys.argv[1])):
	        (numpy.random.default_rng(seed).random(2**18, "f4") * 1e9).tofile(file)
END
check overhead=CXS.float32
[[ $(tail -n 1 stats.csv | cut -d , -f 3) == "$((mib << 18))" ]]
