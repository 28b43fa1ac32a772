#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: record-kills.sh [KILLS]
# Kills the recorder at random moments. Each time the raw files must be prefixes of their streams,
# and `preen clean` must make of the capture what it makes of those files alone.
set -euo pipefail

kills=${1:-1000}
engines=(uring read)
RANDOM=1
gen_trace 24M >one.bin
gen_trace --cpus 16 6M >many.bin
mkfifo never-ends

for ((round = 0; round < kills; round++)); do
	rm -rf out bare
	preen record --io "${engines[round % 2]}" --clock-rate 2.6GHz -o out \
		--replay one.bin --replay many.bin --replay never-ends 2>log &
	until [[ -e out/manifest.json ]]; do
		kill -0 $!
		sleep 0.001
	done
	sleep "$(printf '0.%03d' $((RANDOM % 60)))"
	kill -9 $!
	{ wait $!; } 2>/dev/null || (($? == 137))
	[[ $(jq .complete out/manifest.json) == false ]]
	mkdir bare
	for name in one many; do
		cp out/$name.raw bare/$name.bin
		cmp -n "$(stat -c %s bare/$name.bin)" bare/$name.bin $name.bin
	done
	stat -c %s bare/one.bin >>sizes
	preen clean --clock-rate 2.6GHz out bare/*.bin >/dev/null
	cmp out/one.clean bare/one.clean
	cmp out/many.clean bare/many.clean
done
echo "$kills kills, at $(sort -u sizes | wc -l) different lengths, all recovered"
