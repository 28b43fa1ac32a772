#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# tests/cases/format-1 is an eBPF capture of cyclictest, as release 0.1.0 wrote it. Every later
# release has to open it whole, so it is never recorded again. The host and one task
# have been renamed.
load helpers

setup() {
	enter_scratch
	cp -r "$CASES/format-1" run1
}

manifest() {
	jq -r "$1" "$CASES/format-1/manifest.json"
}

@test "a format 1 capture opens as complete, with its setup and its streams" {
	local keys='{complete, source, host, kernel, hz: .clock.hz,
		streams: [.streams[] | {name, kind, records, dropped}]}'

	assert_equal "$(manifest .format)" 1
	run -0 --separate-stderr preen info --json run1
	assert_equal "$(jq -r "[.] | flatten[0] | $keys" <<<"$output")" "$(manifest "$keys")"
	run -0 preen list run1
	assert_contains "$output" TIMER_LATENCY
}

@test "every record of a format 1 capture is read" {
	run -0 --separate-stderr preen dump --format csv run1
	assert_equal $((${#lines[@]} - 1)) "$(manifest '[.streams[].records] | add')"
}

@test "cleaning a format 1 capture gives its clean files again" {
	rm run1/*.clean
	preen clean run1
	diff -r --exclude=manifest.json run1 "$CASES/format-1"
}

@test "a format 1 capture gives its samples and its tasks" {
	run -0 --separate-stderr preen stats --format json run1
	assert_equal "$(jq -c '.[] | select(.overhead == "CXS") | [.unit, .samples, .max]' \
		<<<"$output")" '["us",674,10.235]'
	# cyclictest itself counted 200 and 136 wake-ups.
	assert_equal "$(jq '.[] | select(.overhead == "TIMER_LATENCY").samples' <<<"$output")" 336
	run -0 --separate-stderr preen sql run1 --format csv -q "select count(*) from sched
		join thread using (utid) where name = 'cyclictest'"
	assert_equal "${lines[1]}" 365
}
