#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: record-flight.sh [SECONDS]
# --keep-last under a context-switch storm on every CPU: no loss, and memory that follows the
# window instead of the run.
set -euo pipefail

seconds=${1:-600}
((EUID == 0)) || exit 77
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT

preen record --source bpf --keep-last 2s --priority 10 --fail-on-loss -d "${seconds}s" -o out 2>log &
recorder=$!
for ((cpu = 0; cpu < $(nproc); cpu++)); do
	taskset -c $cpu perf bench sched pipe -T -l 2000000000 >/dev/null &
done

peak_kib() {
	awk '/VmHWM/ { print $2 }' /proc/$recorder/status
}

sleep $((seconds / 2))
halfway=$(peak_kib)
sleep $((seconds - seconds / 2 - 2))
written=$(cat out/*.raw | wc -c)
late=$(peak_kib)
wait $recorder || {
	cat log
	exit 1
}
echo "peak memory: $halfway KiB halfway, $late KiB near the end; nothing lost"
((written == 0))
# The storm's rate varies, but a leak would double it.
((late < halfway * 3 / 2))
jq -e '.kept_s == 2 and any(.streams[]; .records > 0)' out/manifest.json >/dev/null
