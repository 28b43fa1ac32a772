#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# bpf-storm.sh [DURATION [RECORD OPTION...]]: records the highest event rate that this machine can
# make, on all its CPUs, and fails if anything is lost. A minute takes about 10 GB for each CPU.
set -euo pipefail
# shellcheck source=../cli/live.bash
source "$(dirname "$0")/../cli/live.bash"

fail() {
	printf '%s\n' "$@" >&2
	exit 1
}

if ((EUID != 0)) || [[ ! -r /sys/kernel/btf/vmlinux ]]; then
	echo "needs root and a kernel with BTF"
	exit 77
fi
trap 'rm -rf storm' EXIT
preen record --source bpf -o storm "${@:2}" -- yield_storm "${1:-60s}"
assert_nothing_lost_or_rejected storm
assert_json "$(jq -c .streams storm/manifest.json)" 'map(.records) | add > 10000'
