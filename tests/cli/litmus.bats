#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Captures that release 0.1.0 made on LITMUS^RT 2016.1 in QEMU. Each tasks.txt is the workload.
load helpers

LOCKS=$CASES/litmus/psn-edf-fmlp

@test "replaying a LITMUS^RT capture gives its clean files, and unstamped STARTs are not rejections" {
	run -0 preen record --clock-rate 1GHz --replay "$LOCKS/cpu0.raw" --replay "$LOCKS/cpu1.raw" -o run
	cmp run/cpu0.clean "$LOCKS/cpu0.clean"
	cmp run/cpu1.clean "$LOCKS/cpu1.clean"
	# Two tasks each lock and unlock in 100 jobs.
	assert_contains "$output" '400 SYSCALL_IN_STARTs were never stamped'
	assert_equal "$(awk '/^cpu/ { print $5 }' <<<"$output" | xargs)" '0 0'
	assert_equal "$(jq -c '[.streams[] | .non_monotonic, .unstamped]' run/manifest.json)" \
		'[200,200,200,200]'
}

@test "an unstamped START gives no sample, even as a stream's first record" {
	local first

	first=$(preen dump --format csv "$LOCKS/cpu0.raw" |
		awk '/SYSCALL_IN_START/ && !first { first = NR - 2 } END { print first }')
	tail -c +$((16 * first + 1)) "$LOCKS/cpu0.raw" >cut.bin
	run -0 --separate-stderr preen stats --keep-interrupted --clock-rate 1GHz --format json cut.bin
	assert_equal "$(jq -c '.[] | select(.overhead == "SYSCALL_IN") | [.samples, .incomplete]' \
		<<<"$output")" '[0,1]'
}

@test "without root, quickstart replays a LITMUS^RT capture" {
	mkdir scripts build tests bin
	cp "$ROOT/scripts/quickstart" scripts
	ln -s "$CASES" tests/cases
	ln -s "$PREEN" build/preen
	ln -s /bin/true scripts/packages
	ln -s /bin/true bin/make
	ln -s /bin/false bin/sudo
	run -0 env EUID=1000 PATH="$PWD/bin:$PATH" scripts/quickstart
	assert_contains "$output" rtspin
	assert_contains "$output" RELEASE_LATENCY
	cmp build/quickstart/cpu0.clean "$CASES/litmus/gsn-edf/cpu0.clean"
}
