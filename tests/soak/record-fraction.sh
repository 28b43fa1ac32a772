#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: record-fraction.sh [RUNS]
# Runs started eight at a time must keep a fifth of their captures, within five standard deviations.
set -euo pipefail

runs=${1:-1000}
gen_trace 4K >t.bin
seq "$runs" | PREEN_FRACTION=1/5 xargs -P 8 -I{} preen record --replay t.bin -o runs/{} 2>log
kept=$(find runs -name manifest.json | wc -l)
echo "$kept of $runs runs kept"
(($(grep -c "not kept" log) == runs - kept))
(((5 * kept - runs) ** 2 <= 25 * 4 * runs))
