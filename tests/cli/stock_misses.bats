#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Waiting for a miss on the running kernel, through eBPF. Periods are long, so that only the planted
# job is late. Each test's task has a name of its own, since the whole machine is recorded.
# shellcheck disable=SC2086 # the name of the task is one plain word
load helpers
load record_helpers
load sched

setup() {
	need_bpf
	enter_scratch
	task=late$$
	cp "$BUILD_DIR/tools/late_job" $task
}

# record STATUS ARGUMENT...
record() {
	run -"$1" preen record --source bpf --sched --buffer-size 12M -o run "${@:2}"
}

@test "--stop-on missed stops at the late job, and the kept window shows it" {
	record 3 --keep-last 10ms --stop-on $task:missed -- sh -c "./$task 100 20 130 >release"
	assert_contains "$output" "$task (pid $(manifest run .trigger.pid)) missed "
	assert_equal "$(manifest run '.trigger.release_ns')" "$(cat release)"
	assert_equal "$(ask 'SELECT min(release) FROM jobs WHERE missed' run --task $task)" "$(cat release)"
	run -3 preen check run --require "$task:missed<=0"
	assert_contains "$output" broken
}

@test "a job that spins on stops the recording within a second of its deadline" {
	record 3 --keep-last 1s --stop-on $task:missed -- sh -c "./$task 100 1 3000 >release"
	assert_contains "$output" "released at $(cat release) had not completed"
	assert_equal "$(manifest run '.trigger.duration_ns < 1e9')" true
	assert_equal "$(ask 'SELECT release FROM unfinished_jobs WHERE missed' run --task $task)" "$(cat release)"
}

@test "a given deadline, or a bound on RESPONSE, catches a job that keeps its period" {
	record 3 --deadline $task=100ms --stop-on $task:missed -- sh -c "./$task 400 1 150 >release"
	assert_equal "$(manifest run .trigger.release_ns)" "$(cat release)"
	assert_equal "$(preen jobs --summary --json run --task $task | jq '.[0].missed')" 1
	rm -r run
	record 3 --stop-on "$task:RESPONSE>100ms" -- sh -c "./$task 400 1 150 >release"
	assert_equal "$(manifest run .trigger.release_ns)" "$(cat release)"
}

@test "a task that keeps its deadlines stops nothing, in a time namespace too" {
	run -0 unshare --time --fork --monotonic 100000 preen record --source bpf --sched -o run -d 2s \
		--deadline $task=150ms --stop-on $task:missed -- ./$task 200 3 100
	refute_contains "$output" "$task"
	(($(ask 'SELECT count(*) FROM jobs WHERE missed = 0' run --task $task) >= 5))
}

@test "the summary counts the misses that jobs finds" {
	record 0 -- sh -c 'rt_workload 4000 64 >own.csv'
	preen jobs --summary --json run --task "$(tail -n +2 own.csv | cut -d , -f 2 | sort -u | paste -sd ,)" |
		jq -r '.[] | select(.missed > 0) | "\(.name) (pid \(.pid)) missed \(.missed) of"' >expected
	(($(wc -l <expected) >= 3))
	while read -r line; do assert_contains "$output" "$line"; done <expected
}
