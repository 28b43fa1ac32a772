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

# overloaded FILTER: the capture of a starved recorder as ./run, with its manifest changed by jq.
overloaded() {
	cp -r "$CASES/litmus/gsn-edf-overload" run
	jq "$1" "$CASES/litmus/gsn-edf-overload/manifest.json" >run/manifest.json
}

# assert_told WORDS COMMAND...: each command says so of ./run, and says what helps.
assert_told() {
	for command in "${@:2}"; do
		if [[ $command == report ]]; then
			preen report run -o report.html
			output=$(cat report.html)
		else
			run -0 preen "$command" run
		fi
		assert_contains "$output" "$1"
		assert_contains "$output" /proc/litmus/release_master
	done
}

@test "info, jobs, stats and the report tell of the kernel's count of drops" {
	# These are the counts in kernel-log.txt.
	overloaded '.streams[4].dropped = 1836 | .streams[5].dropped = 2180'
	assert_told '4016 records were lost' info jobs stats report
}

@test "info, jobs, stats and the report tell of loss that could not be counted" {
	overloaded '.streams[0, 4].loss_possible = true'
	assert_told 'may have been lost' info jobs stats report
	preen clean run
	assert_told 'may have been lost' info
}

@test "a count is a lower bound if another stream has none" {
	overloaded '.streams[0].dropped = 7 | .streams[1].loss_possible = true'
	assert_told 'least 7 records were lost' info stats report
}

@test "in a capture without counts, unfinished jobs show possible loss, and a healthy one shows none" {
	overloaded .
	assert_told 'may have been lost' jobs
	for command in info jobs stats; do
		run -0 preen $command "$CASES/litmus/gsn-edf"
		refute_contains "$output" 'lost while'
		refute_contains "$output" 'been lost'
	done
}

@test "unstamped STARTs are counted as that in a capture from before they were" {
	for command in info stats; do
		run -0 preen $command "$LOCKS"
		assert_contains "$output" '400 SYSCALL_IN_STARTs were never stamped'
	done
	run -0 --separate-stderr preen sql "$LOCKS" --format csv \
		-q 'select sum(non_monotonic), sum(unstamped) from streams'
	assert_equal "${lines[1]}" 400,400
	preen report "$LOCKS" -o report.html
	assert_contains "$(cat report.html)" '400 SYSCALL_IN_STARTs were never stamped'
	assert_contains "$(cat report.html)" 'rejected 0 of'
}

@test "an execution time a little above the response time is kept" {
	load sched
	{
		st release 0 7 1 1000 9000000
		st completion 0 7 1 98098 $((198888 << 1))
	} >sched0.bin
	run -0 --separate-stderr preen jobs --json sched0.bin
	assert_equal "$(jq -c '.[0] | [.response, .exec_time]' <<<"$output")" '[97098,198888]'
}
