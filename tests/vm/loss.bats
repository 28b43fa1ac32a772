#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Loss and pace on the stand-in for LITMUS^RT's driver, whose own tally says what is right.
load ../cli/helpers
load vm
load standin

setup_file() {
	boot_guest loss standin_loss.sh -i -M tests/vm/driver
}

setup() {
	enter_scratch
	enter_guest loss
}

# assert_counts_drops MANIFEST NAME: each stream's `dropped` is what the driver dropped in NAME.
assert_counts_drops() {
	local device dropped expected count=0

	while read -r device dropped; do
		expected=$(tallied "$2" "$device" dropped)
		[[ $device != sched* ]] ||
			expected=$((expected - $(tallied "$2-before" "$device" dropped)))
		assert_equal "$device $dropped" "$device $expected"
		count=$((count + dropped))
	done < <(jq -r '.streams[] | "\(.origin | ltrimstr("/dev/litmus/")) \(.dropped)"' "$1")
	((count > 0))
}

# How often the step NAME opened sched_trace1.
opens() {
	echo $(($(grep -c 'open sched_trace1' "$1.calls") - $(grep -c 'open sched_trace1' "$1-before.calls")))
}

@test "each stream's dropped is exact, also after earlier runs, another program or a full log" {
	for name in first second after-other overwritten; do
		step_exited $name 3
		assert_counts_drops $name/manifest.json $name
		assert_contains "$(cat $name.err)" \
			"$(jq '[.streams[].dropped] | add' $name/manifest.json) records were lost"
		assert_contains "$(cat $name.err)" release_master
	done
	assert_manifest first '[.streams[:4][], .streams[8:][]] | all(.dropped > 0)'
	kernel_log_is_clean
}

@test "the earlier counts take a second to ask for only when the log does not have them" {
	assert_equal "$(opens second) $(opens after-other) $(opens overwritten) $(opens schedule)" \
		'1 2 2 1'
}

@test "two wrappers that are stopped together each count their own drops" {
	for name in overheads schedule; do
		step_exited $name 0
		assert_counts_drops $name/*.json schedule
		assert_contains "$(cat $name.err)" 'records were lost'
	done
}

@test "a device that another program holds open has no count, and the others have theirs" {
	step_exited shared 3
	assert_contains "$(cat shared.err)" 'sched_trace1: another program has it open'
	assert_manifest shared '.streams[9] | .dropped == null and .loss_possible'
	jq 'del(.streams[9])' shared/manifest.json >"$BATS_TEST_TMPDIR/others"
	assert_counts_drops "$BATS_TEST_TMPDIR/others" shared
}

@test "no count is taken from a log that has another program's count among them" {
	step_exited crossed 0
	assert_manifest crossed '.streams[4:] | length == 2 and all(.dropped == null and .loss_possible)'
}

@test "without the log, a full buffer shows that records may be lost" {
	step_exited no-log 3
	assert_contains "$(cat no-log.err)" 'may have been lost'
	assert_manifest no-log 'all(.streams[8:][]; .dropped == null and .loss_possible)'
	step_exited no-log-healthy 0
	assert_manifest no-log-healthy 'all(.streams[8:][]; .dropped == 0)'
}

@test "--keep-last tells of loss before its window, and keeps it out of the manifest" {
	step_exited flight 0
	assert_contains "$(cat flight.err)" 'records were lost'
	assert_manifest flight 'all(.streams[]; .dropped == 0 and .records > 0)'
}

@test "nothing is lost at a sudden 20,000 records a second, or at an announced 80,000" {
	for run in sudden-256:19000 sudden-512:19000 announced:70000 late:70000; do
		step_exited "${run%:*}" 0
		assert_nothing_dropped "${run%:*}"
		(($(tallied "${run%:*}" sched_trace0 delivered) > ${run#*:}))
	done
}

@test "a light task set wakes the recorder fewer than 30 times a second" {
	step_exited light 0
	assert_nothing_dropped light
	assert_manifest light ".duration_s > 3 and $(<light.sleeps) < 30 * .duration_s"
	# Its own io_uring workers also preempt it.
	assert_manifest light '.recorder.context_switches < 60 * .duration_s'
}
