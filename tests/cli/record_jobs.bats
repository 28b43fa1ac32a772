#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What `preen record` makes of jobs while it records.
# shellcheck disable=SC2154 # start_piped_recording sets feed
load helpers
load record_helpers
load sched

MISSES=$CASES/litmus/p-fp-misses

replay_misses() {
	rm -rf out
	preen record --replay "$MISSES/sched0.raw" --replay "$MISSES/sched1.raw" -o out "$@"
}

# periodic FIRST LAST: those jobs of task 7, one each ms, all in time.
periodic() {
	perl -e 'for $job ($ARGV[0] .. $ARGV[1]) { $t = 1e9 + $job * 1e6;
		print pack "(CCvVQ<Q<)4", 3, 0, 7, $job, $t, $t + 1e6, 5, 0, 7, $job, $t + 10, 0,
			7, 0, 7, $job, $t + 500, 0, 6, 0, 7, $job + 1, $t + 510, 0 }' "$@"
}

@test "the summary names the tasks that missed, and only those" {
	run -0 replay_misses
	assert_contains "$output" "rtspin (pid 144) missed 20 of 23 deadlines, by up to 16.1 ms"
	refute_contains "$output" "pid 142"
	run -0 replay_misses --deadline 144=1s --deadline servo=1ms
	refute_contains "$output" missed
	assert_contains "$output" "no real-time task had the name or pid 'servo'"
}

@test "streams that are read at different paces give the misses that jobs finds" {
	local files=() file

	gen_sched --seed 3 --cpus 4 --tasks 9 12M st-
	for file in st-*.bin; do files+=(--replay "$file"); done
	preen record "${files[@]}" -o out 2>log
	preen jobs --summary --json out | jq -r '.[] | select(.missed > 0) | "\(.pid) \(.missed)"' | sort >expected
	[[ -s expected ]]
	sed -nE 's/.*pid ([0-9]+)\) missed ([0-9]+) .*/\1 \2/p' log | sort | diff - expected
}

@test "--stop-on takes missed, WAKEUP and RESPONSE, for any task or one" {
	local bound

	for bound in missed 144:missed rtspin:MISSED 'RESPONSE>36ms' '143:wakeup > 4ms'; do
		run -3 replay_misses --stop-on "$bound"
		assert_equal "$(manifest out .stop_reason)" stop-on
	done
	assert_equal "$(manifest out '.trigger | [.overhead, .pid, .task, .bound_ns] | join(" ")')" "WAKEUP 143 rtspin 4000000"
	for bound in 142:missed 'RESPONSE>37ms' '142:WAKEUP>1ms'; do
		run -0 replay_misses --stop-on "$bound"
		refute_contains "$output" "--stop-on"
	done
	run -3 replay_misses --stop-on 142:missed --deadline 142=4ms
	run -0 replay_misses --stop-on servo:missed
	assert_contains "$output" "a task called servo had no job with a deadline"
}

@test "--stop-on takes a task before an overhead" {
	set -- --replay "$MISSES/cpu1.raw"
	run -3 replay_misses "$@" --stop-on '143:CXS>1ns'
	assert_equal "$(manifest out .trigger.pid)" 143
	run -3 replay_misses "$@" --stop-on 'rtspin:CXS>1ns'
	run -0 replay_misses "$@" --stop-on 'servo:CXS>1ns'
	assert_contains "$output" "a task called servo had no sample of CXS"
}

@test "bounds on jobs and names need a schedule, and malformed ones are refused" {
	local option

	for option in --stop-on=missed --stop-on='WAKEUP>1ms' --stop-on='servo:CXS>1ms' --deadline=servo=1ms; do
		run -2 preen record --replay "$MISSES/cpu1.raw" -o out "$option"
		assert_contains "$output" "--sched"
	done
	for option in 'missed>1ms' :missed WAKEUP 'WAKEUP>1' servo: 'missed<=0'; do
		run -2 replay_misses --stop-on "$option"
	done
	[[ ! -e out ]]
}

@test "a job that hangs stops the recording, and is a miss in the capture" {
	start_piped_recording --stop-on missed --keep-last 5s -o out
	{
		periodic 1 200
		st release 0 7 201 1201000000 1202000000 && st to 0 7 201 1201000010
		st_job 1 8 1 1203000000 10 100 1000000
	} >st.bin
	cat st.bin >&"$feed"
	finish_recording 3
	assert_contains "$(cat log)" "(pid 7) released at 1201000000 had not completed"
	assert_equal "$(preen jobs --summary --json --task 7 out | jq '.[0].missed')" 1
}

@test "a job that is caught awake stays a miss, though it sleeps before the recording ends" {
	fifo_jobs 7 1 8 >early.bin
	fifo_job 7 9000000 3500000 13000000 >late.bin
	start_piped_recording --stop-on missed -o out
	{ cat early.bin && head -c 72 late.bin && st_stock to 1 9 12000000; } >st.bin
	cat st.bin >&"$feed"
	finish_recording 3
	assert_contains "$(cat log)" "released at 9000000 had not completed"
	# The capture as it would be if those records had come before tracing stopped.
	tail -c 72 late.bin >>out/pipe.raw
	jq '.streams[0].records += 3' out/manifest.json >edited && mv edited out/manifest.json
	assert_equal "$(ask 'SELECT release FROM unfinished_jobs WHERE missed' out)" 9000000
}

@test "memory does not grow with the number of jobs" {
	local jobs

	for jobs in 200000 2000000; do
		run -3 preen record --replay <(periodic 1 $jobs && st_job 0 7 $((jobs + 1)) $((2000 * 10 ** 9 + 10 ** 10)) 10 900 500) \
			--stop-on missed --keep-last 5s --max-size 4M -o $jobs
		assert_equal "$(preen jobs --summary --json $jobs | jq '.[0].missed')" 1
	done
	(($(manifest 2000000 .recorder.max_rss_bytes) < $(manifest 200000 .recorder.max_rss_bytes) + 4000000))
}

@test "memory does not grow with the number of real-time threads that come and go" {
	local threads

	for threads in 50000 500000; do
		# Each is a SCHED_FIFO thread that runs once, and exits.
		perl -e 'for $pid (1 .. $ARGV[0]) { $word = 0x16fcb3 << 43 | 1 << 40 | 50 << 28 | $pid >> 16 << 22 | $pid;
			print pack "(CCvVQ<Q<)2", 5, 0, $pid & 65535, 0, $pid * 1000, $word,
				6, 0, $pid & 65535, 0, $pid * 1000 + 500, $word | 5 << 36 }' $threads >st.bin
		preen record --replay st.bin --input-format sched-le --buffer-size 1M --stop-on missed -o $threads
	done
	(($(manifest 500000 .recorder.max_rss_bytes) < $(manifest 50000 .recorder.max_rss_bytes) + 4000000))
}
