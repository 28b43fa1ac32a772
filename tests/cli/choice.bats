#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# --task, --cpus, --deadline and --by task, and WAKEUP and RESPONSE as overheads.
# shellcheck disable=SC2154 # run sets stderr
load helpers
load sched

MISSES=$CASES/litmus/p-fp-misses

# rows FIELDS COMMAND...: those fields of each row, with spaces between the rows.
rows() {
	preen "${@:2}" --format csv | tail -n +2 | cut -d , -f "$1" | paste -sd ' '
}

# Tasks 7 and 9 share a name, and task 8 runs on CPU 1. The last job of task 7 never runs.
three_tasks() {
	{
		st_name 0 7 servo && st_name 0 8 "${1:-logger}" && st_name 0 9 servo
		st_job 0 7 1 1000 10 100 500
		st_job 1 8 1 2000 20 200 500
		st_job 0 9 1 3000 30 300 500
		st_job 0 7 2 4000 40 600 500
		st release 0 7 3 5000 5500
	} >st.bin
}

@test "wakeup lasts until the job first runs, with or without a switch" {
	{
		st release 0 7 1 1000000 2000000
		st to 0 7 1 1000300 && st away 0 7 1 1100000 && st to 0 7 1 1200000
		# The second job follows the late first one on the CPU.
		st release 0 7 2 2000000 3000000 && st completion 0 7 1 2500000
		# The task leaves right after the second, so the third starts with the next switch.
		st release 0 7 3 3000000 4000000 && st completion 0 7 2 3200000
		st away 0 7 3 3201000 && st to 0 7 3 3400000
		st completion 0 7 3 3500000 && st away 0 7 4 3501000
		st release 0 7 4 4000000 5000000 && st completion 0 7 4 4100000
	} >st.bin
	assert_equal "$(rows 13,14 jobs st.bin)" "1000000,300 2000000,500000 3000000,400000 4000000,"
	assert_equal "$(ask 'select release, wakeup from jobs' st.bin)" \
		"1000000,300 2000000,500000 3000000,400000 4000000,"
}

@test "--task takes names and pids, and --cpus the CPU of the first run" {
	three_tasks
	assert_equal "$(rows 1,3 jobs st.bin --task servo)" "7,1 7,2 9,1"
	assert_equal "$(rows 1 jobs st.bin --task 9,logger)" "8 9"
	assert_equal "$(rows 1 jobs st.bin --task 9 --task 8 --by task)" "8 9"
	assert_equal "$(rows 1 jobs st.bin --cpus 1)" 8
	assert_equal "$(ask 'select pid from jobs' st.bin --task 9)" 9
	run -0 --separate-stderr preen jobs st.bin --cpus 1 --task servo
	assert_contains "$stderr" "have no jobs"
}

@test "a TASK that matches nothing is an error in every command" {
	local command

	for command in jobs stats 'sql -q select+1' 'export --to csv -o x.csv' 'plot -o x.svg' 'report -o x.html'; do
		# shellcheck disable=SC2086 # several words
		run -1 preen $command "$MISSES" --task rtspin,rtspun
		assert_contains "$output" "no task has the name or pid 'rtspun'"
		# shellcheck disable=SC2086
		run -1 preen $command "$MISSES" --deadline 4711=1ms
		assert_contains "$output" "'4711'"
	done
	assert_equal "$(ls)" ""
	run -1 preen stats "$MISSES" --task 4711
	run -1 preen stats "$MISSES" --task all
	assert_contains "$output" "--tasks"
	run -1 preen stats "$MISSES/cpu1.raw" --task rtspin
	assert_contains "$output" "--sched"
}

@test "malformed choices are usage errors" {
	local option

	for option in --task= --task=a,,b --cpus=x --deadline=a --deadline==1ms --deadline=a=5 --by=cpu; do
		run -2 preen jobs "$MISSES" "$option"
	done
	run -2 preen export "$MISSES" --by task --to perfetto -o x
}

@test "names can hold any bytes, and be longer than the kernel keeps" {
	three_tasks $'a,b=c:\xff\e'
	assert_equal "$(rows 1 jobs st.bin --task 'a\x2cb=c:\xFF\x1b')" 8
	assert_equal "$(preen jobs st.bin --json --task 8 --deadline $'a,b=c:\xff\e=150ns' | jq '.[0].lateness')" 50
	refute_contains "$(preen stats st.bin -e WAKEUP --by task)" $'\e'
	three_tasks a-very-long-thr
	assert_equal "$(rows 1 jobs st.bin --task a-very-long-thread-name)" 8
	run -1 preen jobs st.bin --task a-very-long
	run -1 preen jobs st.bin --task servos
}

@test "--deadline replaces the kernel's, and the last that matches counts" {
	three_tasks
	assert_equal "$(rows 6,7 jobs st.bin)" "0,-400 1,100 0,-300 0,-200"
	assert_equal "$(rows 6,7 jobs st.bin --deadline servo=250ns --deadline 7=600ns)" "0,-500 0,0 0,-300 1,50"
	assert_equal "$(ask 'select deadline from unfinished_jobs' st.bin --deadline 7=1us)" 6000
}

@test "record stores --deadline, and a later one prevails" {
	three_tasks $'\xff'
	preen record --replay st.bin --deadline $'\xff=150ns' --deadline 9=1ms -o run 2>log
	assert_equal "$(jq -c '.deadlines[1]' run/manifest.json)" '{"task":"9","ns":1000000}'
	assert_equal "$(rows 7 jobs run --task 8,9)" "50 -999700"
	assert_equal "$(rows 7 jobs run --task 8,9 --deadline 8=200ns)" "0 -999700"
	jq '.deadlines[0].ns = "soon"' run/manifest.json >edited && mv edited run/manifest.json
	run -1 preen jobs run
	assert_contains "$output" "run: each of its manifest's deadlines"
}

@test "WAKEUP and RESPONSE are shown only when named" {
	three_tasks
	assert_equal "$(rows 1,3-5 stats st.bin -e response,wakeup --statistic min,max)" \
		"WAKEUP,4,0.01,0.04 RESPONSE,4,0.1,0.6"
	assert_equal "$(preen stats st.bin -e WAKEUP --json | jq '.[0].incomplete')" 1
	refute_contains "$(preen stats "$MISSES")" RESPONSE
	refute_contains "$(preen stats "$MISSES" -e all)" RESPONSE
	run -1 preen stats "$MISSES/cpu1.raw" -e WAKEUP
	assert_contains "$output" "--sched"
}

@test "WAKEUP and RESPONSE go through groups, outliers, exports and plots" {
	three_tasks
	assert_equal "$(rows 2,4,5 stats st.bin -e RESPONSE --by task --statistic max)" \
		"logger,1,0.2 servo[7],2,0.6 servo[9],1,0.3"
	assert_equal "$(rows 2,4 stats st.bin -e RESPONSE --by cpu)" "0,3 1,1"
	assert_equal "$(rows 4-8,10 stats st.bin -e RESPONSE --worst 1)" "0.6,4000,0,7,servo,2"
	assert_equal "$(ask 'select ts, dur, pid from samples' st.bin -e WAKEUP --task logger)" "2000,20,8"
	assert_equal "$(preen export st.bin -e WAKEUP --task 9 --to csv -o - | tail -n +2)" "WAKEUP,us,0.03,3000,0,9,st"
	preen export st.bin -e RESPONSE --by task --to float32 -o files
	assert_equal "$(od -An -f 'files/st_task=servo[7]_overhead=RESPONSE.float32' | xargs)" "100 600"
	assert_equal "$(rows 2,4 stats files/* --by task)" "logger,1 servo[7],2 servo[9],1"
	preen plot "$MISSES" -e RESPONSE --by task -o tails.svg
	grep -q 'rtspin.144.' tails.svg
	preen report "$MISSES" -e RESPONSE,CXS --task 143 -o report.html
	grep -q 8023.214 report.html
	preen export "$MISSES" -e RESPONSE --to perfetto -o trace
	grep -qa 'CPU 1 RESPONSE' trace
}

@test "overheads are chosen and grouped by the pid and the CPU of their START" {
	local pid expected=''

	preen export "$MISSES" -e CXS --tasks all --to csv -o all.csv
	for pid in 142 143 144; do
		expected+=" rtspin[$pid],$(cut -d , -f 6 all.csv | grep -cx $pid)"
	done
	assert_equal " $(rows 2,4 stats "$MISSES" -e CXS --tasks all --task rtspin --by task)" "$expected"
	assert_equal "$(rows 3 stats "$MISSES" -e CXS --tasks all --cpus 0)" "$(cut -d , -f 5 all.csv | grep -cx 0)"
	assert_equal "$(rows 3 stats "$MISSES"/cpu?.raw -e CXS --tasks all --task 143)" \
		"$(cut -d , -f 6 all.csv | grep -cx 143)"
	assert_equal "$(rows 1 stats "$MISSES" -e RELEASE_LATENCY --task 143)" ""
}

@test "a renamed thread goes by its last name, and a pid used again by the time" {
	# At 1 GHz, pid 7 has a sample in each of its two lives.
	{
		st_name 0 7 first && st_stock to 0 7 100 && st_stock away 0 7 200 1
		st_name 0 7 renamed && st_stock to 0 7 400 && st_stock away 0 7 500 5
		st_name 0 7 reborn && st_stock to 0 7 2000000000 && st_stock away 0 7 2000000100 2
	} >st-x-0.bin
	{ ft_pair 0 7 150 11 && ft_pair 2 7 2000000050 22; } >ft.bin
	set -- st-x-0.bin ft.bin --clock-rate 1GHz --statistic max
	assert_equal "$(rows 2,5 stats "$@" --by task)" "reborn,0.022 renamed,0.011"
	assert_equal "$(rows 3,4 stats "$@" --task reborn)" "1,0.022"
	assert_equal "$(rows 3 stats "$@" --task 7)" 2
	run -1 preen stats "$@" --task first
}

@test "--cpus goes by the name of a sample file" {
	preen export "$MISSES" -e CXS --tasks all --to float32 -o files
	assert_equal "$(rows 3 stats files/* --cpus 1)" "$(($(stat -c %s files/*cpu=1*) / 4))"
	cp files/*cpu=1* plain.float32
	run -1 preen stats plain.float32 --cpus 1
}
