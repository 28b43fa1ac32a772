#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Jobs on the running kernel, through eBPF. No check depends on a thread being on time.
# shellcheck disable=SC2016,SC2154 # inner shells; the helpers set $recorder and $agreement
load helpers
load record_helpers
load live
load sched

setup() {
	need_bpf
	enter_scratch
}

record() {
	preen record --source bpf --sched --buffer-size 12M -o run "$@"
}

@test "each job that a workload logs is found, with its period and its verdict" {
	record -- rt_workload 4000 64 >own.csv
	assert_jobs_agree run own.csv
	assert_json "$agreement" '[map(.wakeup), map(.response)] | all(sort[3] < 10000)'
	assert_equal "$(ask "SELECT cost, period FROM thread WHERE name = 'yield'" run)" 1000000,4000000
	assert_equal "$(ask "SELECT cost, period FROM thread WHERE name = 'posix'" run)" ,4000000
	# Wake-ups by the timers' interrupt, by a task, and the reservation's budget.
	preen dump run >dumped
	grep -q 'INTERRUPT .* source=local_timer duration=[1-9]' dumped
	grep -q "WAKING .* waker=$(ask "SELECT tgid FROM thread WHERE name = 'woken'" run)\$" dumped
	grep -q 'THROTTLE .* source=yield due=[1-9]' dumped
}

@test "a yield that comes after the next period has begun still ends its job" {
	# No tick falls into most of these overruns, so the kernel learns of them at the yield.
	record -- rt_workload 600 128 yield >own.csv
	agreement=$(compare_jobs run own.csv $((3 * $(unseen_switches run)))) || fail "$agreement"
	assert_json "$agreement" '.yield.missed > 0'
}

@test "the reference's tools read a schedule with facts in it" {
	need_reference
	record -- rt_workload 2000 10 absolute >own.csv
	assert_equal "$("$FT_TOOLS/st-dump" run/sched*.raw | grep -c SWITCH_TO)" \
		"$(ask "SELECT count(*) FROM records WHERE event = 'SWITCH_TO'" run)"
	"$FT_TOOLS/st-job-stats" run/sched*.raw >tasks
	grep -q " PID=$(($(tail -n 1 own.csv | cut -d , -f 2) % 65536)) " tasks
}

@test "a storm's loss is marked and counted, and no job is made up across it" {
	local workload dropped

	start_recording --source bpf --sched -e CXS --buffer-size 64K -o run
	rt_workload 4000 150 absolute timerfd >own.csv 3>&- &
	workload=$!
	for _ in 1 2; do
		sleep 0.1
		kill -STOP "$recorder"
		pingpong 3000
		sleep 0.02
		kill -CONT "$recorder"
	done
	wait "$workload"
	wait_until eval 'taskset -c 0 true && taskset -c 1 true && sleep 0.1'
	kill -TERM "$recorder"
	finish_recording 0
	agreement=$(compare_jobs run own.csv 150) || fail "$agreement"
	assert_json "$agreement" 'all(.jobs < 150)'
	dropped=$(manifest run '[.streams[] | select(.name | startswith("sched")).dropped] | add')
	# A loss that lasts until the end has no LOSS_END to count it.
	assert_json "$(preen sql run --format json -q "
		SELECT sum(event = 'LOSS_BEGIN') AS begun, sum(event = 'LOSS_END') AS ended,
			sum(value) AS counted, $dropped AS lost
		FROM records WHERE event LIKE 'LOSS%'")" \
		'.[0] | .lost > 0 and .begun > 0 and (.counted == .lost or .begun > .ended and .counted < .lost)'
}

@test "a flight recorder's window has the jobs in it, and no others" {
	record --keep-last 100ms -- rt_workload 2000 250 absolute timerfd >own.csv
	agreement=$(compare_jobs run own.csv 250) || fail "$agreement"
	assert_json "$agreement" 'all(.jobs < 250)'
	assert_equal "$(ask 'SELECT count(*) FROM jobs WHERE period IS NULL AND pid IN
		(SELECT tid FROM thread WHERE name = '"'timerfd'"')' run)" 0
}

@test "a task that never leaves its CPU is in the schedule" {
	local poller

	(($(nproc) > 1)) || skip "it takes two CPUs"
	timeout 5 taskset -c 1 chrt -f 1 sh -c 'echo $$ >pid; while [ ! -e stop ]; do :; done' 3>&- &
	poller=$!
	wait_until test -s pid
	taskset -c 0 preen record --source bpf --sched -e CXS -o run -d 20ms
	touch stop
	wait "$poller"
	assert_equal "$(ask "SELECT name FROM sched JOIN thread USING (utid) WHERE tid = $(<pid) LIMIT 1" run)" sh
}

@test "in a time namespace, the samples lie on the schedule" {
	unshare -T true || skip "this kernel has no time namespaces"
	unshare -T --monotonic 200000 --fork preen record --source bpf --sched -o run -- pingpong 100
	assert_equal "$(ask "SELECT abs((SELECT min(ts) FROM records WHERE event = 'CXS_START') -
		(SELECT min(ts) FROM sched)) < 10e9" run)" 1
}

@test "a thread that takes its leader's id in an exec is followed" {
	local leader thread

	record -- python3 -c 'import os, threading
def run():
    print(os.getpid(), threading.get_native_id(), flush=True)
    os.execvp("sleep", ["sleep", "0.01"])
threading.Thread(target=run).start()
threading.Event().wait()' >ids
	read -r leader thread <ids
	assert_equal "$(ask "SELECT name FROM thread WHERE tid = $leader ORDER BY utid DESC LIMIT 1" run)" sleep
	# Its last slice under the old id ends where the first under the new one begins.
	assert_equal "$(ask "SELECT count(*) FROM records a, records b
		WHERE a.event = 'SWITCH_AWAY' AND a.pid = $thread AND b.event = 'SWITCH_TO' AND b.pid = $leader
			AND b.stream = a.stream AND b.record = a.record + 2" run | sed 's/^[1-9].*/some/')" some
	assert_json "$(tally all run/sched*.raw)" ".broken <= 2 * $(unseen_switches run)"
}

@test "WAKEUP has a sample for each of cyclictest's, and lacks only the return from the system call" {
	local own

	record -- cyclictest -q -v -N -p 80 -l 200 -i 1000 >samples
	own=$(awk -F : '$1 ~ /^ *0$/ { print $3 }' samples | jq -sc sort)
	assert_json "$own" 'length == 200'
	# Its last job is unfinished if it is preempted after it has given up its policy.
	assert_json "$(preen sql run --format json -q "SELECT wakeup FROM (SELECT name, period, wakeup FROM jobs
		UNION ALL SELECT name, period, wakeup FROM unfinished_jobs) WHERE name = 'cyclictest' AND period" |
		jq -c 'map(.wakeup) | sort')" \
		"length <= 200 and length >= 200 - 3 * $(unseen_switches run) and .[100] <= ${own}[100 + 200 - length]
		and .[-3] <= ${own}[-3] and .[100] >= ${own}[100] - 30000"
}

@test "--stop-on missed ends at a job that overruns, also in a time namespace" {
	unshare -T true || skip "this kernel has no time namespaces"
	run -3 unshare -T --monotonic 200000 --fork preen record --source bpf --sched -o run \
		--stop-on absolute:missed --keep-last 100ms -- rt_workload 4000 1000 absolute
	assert_json "$(manifest run .trigger)" '.overhead == "missed" and .duration_ns < 10e9'
	assert_json "$(preen jobs --summary --json --task absolute run)" '.[0] | .missed > 0 and .jobs < 1000'
}
