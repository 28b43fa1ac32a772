#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Work grows no faster than the input. These are the cases of the long run that are most at risk.
load helpers

@test "ten times the files or captures take about ten times the instructions" {
	"$ROOT/tests/soak/scaling.sh" 30 '^(wrapped: clean|captures: clean -o|streams: stats.*raw)'
}

@test "so do ten times the reused pids, overlapping samples and slices to join" {
	"$ROOT/tests/soak/scaling.sh" 25 '^(reused_pids: .*count.utid|overlaps: .*perfetto|records: .*JOIN sched)'
}
