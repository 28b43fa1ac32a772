#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: record-stall.sh [SECONDS]
# Freezes the file system under a live eBPF recording. A quiet machine's records must outlast the
# stall; a storm's must not, and then records and drops must add up to the numbers handed out.
set -euo pipefail

seconds=${1:-10}
((EUID == 0)) || exit 77
[[ -n ${STALL_HAS_MOUNTS:-} ]] || STALL_HAS_MOUNTS=1 exec unshare -m "$0" "$@"

truncate -s 1G disk.img
mkfs.ext4 -q disk.img
mkdir disk
mount -o loop disk.img disk
trap 'fsfreeze -u disk 2>/dev/null || true' EXIT

record_frozen() {
	preen record --source bpf --io "$1" --buffer-size "$2" -o disk/out 2>log -- \
		sh -ec "fsfreeze -f disk; $3 >/dev/null; fsfreeze -u disk; sleep 0.5"
}

last_number() {
	tail -c 16 "$1" | od -An -j8 -N4 -tu4
}

for io in uring read; do
	record_frozen $io 32M "sleep $seconds"
	jq -e 'all(.streams[]; .lost == 0 and .dropped == 0) and any(.streams[]; .records > 0)' \
		disk/out/manifest.json >/dev/null
	rm -r disk/out

	record_frozen $io 256K "taskset -c 0 perf bench sched pipe -l 20000"
	read -r records lost dropped < <(jq -r '.streams[] | select(.name == "cpu0") |
		[.records, .lost, .dropped] | @tsv' disk/out/manifest.json)
	first=$(od -An -j8 -N4 -tu4 disk/out/cpu0.raw)
	echo "$io: $records records, $lost lost, $dropped dropped"
	((lost > 0 && dropped >= lost))
	((records + lost == $(last_number disk/out/cpu0.raw) - first + 1))
	grep -q "records were lost" log
	rm -r disk/out
done
