#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: damaged-trace-dat.sh [ROUNDS]
# Changes a few bytes of a trace.dat of each version, or cuts it, with the round as the seed. preen
# must read it, or refuse it by name.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
rounds=${1:-3000}
refused=0

cp "$root/tests/cases/trace-cmd/trace.dat" 7.dat
trace-cmd convert --file-version 6 -i 7.dat -o 6.dat &>convert.log
for ((round = 0; round < rounds; round++)); do
	perl -0777 -pe "BEGIN { srand $round }"'
		$reach = rand() < 0.3 ? 8192 : length;
		if (rand() < 0.1) { $_ = substr $_, 0, length() - rand $reach; next }
		for $change (0 .. rand 8) { substr($_, rand $reach, 1) = chr rand 256 }' \
		$((6 + round % 2)).dat >damaged.dat
	status=0
	timeout 50 "$root/${BUILD:-build}/preen" jobs damaged.dat >out 2>err || status=$?
	if ((status == 1)) && grep -q 'damaged.dat: ' err; then
		((++refused))
	elif ((status)); then
		echo "round $round: status $status"
		cat err
		exit 1
	fi
done
echo "$refused of $rounds files were refused, and the others read"
((refused > 0 && refused < rounds))
