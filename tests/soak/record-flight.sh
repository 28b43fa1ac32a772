#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: record-flight.sh [SECONDS]
# --keep-last under a context-switch storm on every CPU: no loss, and memory that follows the
# window instead of the run.
set -euo pipefail

seconds=${1:-600}
((EUID == 0)) || exit 77
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT

preen record --source bpf --keep-last 2s --priority 10 -d "${seconds}s" -o out 2>log &
recorder=$!
until grep -q ": recording" log; do
	kill -0 $recorder
	sleep 0.1
done
end=$((SECONDS + seconds - 2))

# The kernel's count of switches, and the recorder's peak memory in KiB.
sample() {
	awk '/^ctxt|^VmHWM/ { printf "%s ", $2 } END { print "" }' /proc/stat /proc/$recorder/status
}

sample >samples
for ((cpu = 0; cpu < $(nproc); cpu++)); do
	taskset -c $cpu perf bench sched pipe -T -l 2000000000 >/dev/null &
done
while ((SECONDS < end)); do
	sleep 1
	sample >>samples
done
written=$(cat out/*.raw | wc -c)
wait $recorder || {
	cat log
	exit 1
}
((written == 0))
jq -e '.kept_s == 2 and any(.streams[]; .records > 0) and all(.streams[]; .lost + .dropped == 0)' \
	out/manifest.json >/dev/null
# The storm's rate varies, so memory is held to the busiest six seconds: the window, and the time
# until its start is trimmed. A switch is four records.
awk '{ switches[NR] = $1; peak[NR] = $2; recent = $1 - switches[NR > 6 ? NR - 6 : 1] }
	recent > busiest { busiest = recent }
	END {
		allowed = peak[1] + 8192 + busiest / 16
		printf "%d MiB traced, none lost; peak memory %d MiB halfway, %d at the end, %d allowed\n",
			(switches[NR] - switches[1]) / 16384, peak[int(NR / 2)] / 1024, peak[NR] / 1024,
			allowed / 1024
		exit peak[NR] > allowed
	}' samples
