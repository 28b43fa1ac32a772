#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # run sets stderr
# Schedules with jobs that are missing or stuck, with two runs in them, and with markup for a name.
load helpers
load sched

MISREAD=$CASES/misread

# summary_of COLUMN,... INPUT...: those columns of each task, with spaces between the tasks.
summary_of() {
	preen jobs --summary --json "${@:2}" 2>notes | jq -r ".[] | [.${1//,/,.}] | join(\",\")" | xargs
}

# for_each_reader FILE: runs each command that reads a schedule, and leaves its stderr in a file
# and its status in another.
for_each_reader() {
	local -A commands=([jobs]=jobs [sql]="sql -q select*from'jobs'" [perfetto]='export --to perfetto -o x.pftrace'
		[alog]='export --to alog -o x.alog' [plot]='plot --kind schedule -o x.svg' [report]='report -o x.html')
	local name words status

	for name in "${!commands[@]}"; do
		read -ra words <<<"${commands[$name]}"
		status=0
		preen "${words[@]}" "$1" >"$name.out" 2>"$name.err" || status=$?
		echo $status >"$name.status"
	done
}

# assert_all_say STATUS TEXT
assert_all_say() {
	local name

	for name in jobs sql perfetto alog plot report; do
		assert_equal "$name $(cat $name.status)" "$name $1"
		assert_contains "$(cat $name.err)" "$2"
	done
}

@test "two runs in one file are refused by every command, as they are in two files" {
	for_each_reader "$MISREAD/two-runs-one-cpu.bin"
	assert_all_say 1 'two-runs-one-cpu.bin: holds two schedules of CPU 0 for the same time'
	[[ ! -e x.pftrace && ! -e x.svg && ! -e x.html && ! -s jobs.out ]]
}

@test "joined files are refused if and only if they hold two runs" {
	local seed

	for seed in 1 2 3 4; do
		gen_sched --seed $seed --cpus $seed $((seed * 150))K one-
		gen_sched --seed 9 --cpus $seed 100K two-
		cat one-*.bin >joined
		assert_equal "$(preen jobs joined 2>/dev/null)" "$(preen jobs one-*.bin 2>/dev/null)"
		cat two-$((seed - 1)).bin >>joined
		run -1 preen jobs joined
		assert_contains "$output" "two schedules of CPU $((seed - 1))"
	done
}

@test "one switch with a wild time is not taken for a second run" {
	local wild

	for wild in 5 900000; do
		for time in 1000 2000 3000 $wild 4000 5000 6000; do
			st to 0 7 1 "$time"
		done >st-0.bin
		run -0 preen jobs --input-format sched-le st-0.bin
	done
}

@test "gaps in the job numbers are counted, and every command says that records were lost" {
	assert_equal "$(summary_of jobs,missing,missed "$MISREAD/missing-jobs.bin")" 10,20,0
	assert_equal "$(ask "SELECT value FROM counters WHERE name = 'missing_jobs'" \
		"$MISREAD/missing-jobs.bin" 2>/dev/null)" 20
	for_each_reader "$MISREAD/missing-jobs.bin"
	assert_all_say 0 'records were lost; jobs with no release in the trace: 20'
}

@test "a job whose release the kernel did not log is missing, and is no sign of loss" {
	{
		st release 0 7 2 100 200 && st completion 0 7 2 250
		st completion 0 7 3 290
		st release 0 7 4 300 400 && st completion 0 7 4 350
	} >st-0.bin
	assert_equal "$(summary_of jobs,missing st-0.bin)" 2,1
	assert_contains "$(cat notes)" 'logged no release for them: 1'
	refute_contains "$(cat notes)" lost
}

@test "a stuck job is a miss in every command" {
	assert_equal "$(summary_of pid,jobs,unfinished,missed "$MISREAD/stuck-job.bin")" '11,2,0,1 12,20,0,0'
	assert_equal "$(ask 'SELECT pid, job, missed FROM unfinished_jobs' "$MISREAD/stuck-job.bin" \
		2>/dev/null)" 11,3,1
	for_each_reader "$MISREAD/stuck-job.bin"
	assert_all_say 0 'past their deadlines: 1. They count as missed'
	assert_equal "$(grep -ac 'deadline miss' x.pftrace)" 1
	assert_equal "$(preen dump --format csv x.alog | grep 'deadline miss' | cut -d , -f 2)" 1040000000
	assert_contains "$(cat x.svg)" '<text>missed</text>'
}

@test "a job is only unfinished where the trace shows no miss" {
	{
		st release 0 1 2 100 9000 # its deadline lies after the end
		st release 0 2 2 100 200 && st release 0 2 3 200 300 && st completion 0 2 3 250
		st completion 0 3 2 150 1 && st release 0 3 2 200 300 # the task exited first
		st release 0 4 2 300 400
		st release 0 5 2 800 900 && st to 0 1 2 850 && st away 0 1 2 860
		st release 0 6 2 20000 30000 # a release to come does not make the trace longer
	} >st-0.bin
	assert_equal "$(summary_of pid,unfinished,missed --input-format sched-le st-0.bin)" \
		'1,1,0 2,1,0 3,1,0 4,0,1 5,1,0 6,1,0'
}

@test "no job is called stuck where its completion may have been dropped" {
	preen record -o capture --replay "$MISREAD/stuck-job.bin" 2>/dev/null
	jq '.streams[0].dropped = 5' capture/manifest.json >edited
	mv edited capture/manifest.json
	assert_equal "$(summary_of unfinished,missed capture)" '1,0 0,0'
}

@test "no job is called stuck where a file ends inside a record" {
	{ st release 0 1 2 100 200 && st completion 0 1 2 150; } >whole
	head -c 40 whole >st-0.bin
	{ st release 1 2 2 100 900 && st to 1 2 2 800 && st completion 1 2 2 850; } >st-1.bin
	assert_equal "$(summary_of pid,unfinished,missed --input-format sched-le st-?.bin)" '1,1,0 2,0,0'
}

@test "the count of jobs that never completed includes the stuck ones" {
	{
		st release 0 1 2 100 200 # stuck
		st release 0 2 2 100 9000 # unfinished
		st release 0 3 2 100 900 && st to 0 3 2 800 && st completion 0 3 2 850
	} >st-0.bin
	assert_equal "$(summary_of unfinished,missed --input-format sched-le st-0.bin)" '0,1 1,0 0,0'
	assert_contains "$(cat notes)" '2 of 3 jobs never completed'
}

@test "a name that looks like markup leaves the chart well-formed, and is shown" {
	preen plot --kind schedule -o chart.svg "$MISREAD/markup-name.bin"
	assert_contains "$(xmllint --xpath 'string(/*)' chart.svg)" 'a]]>b\xef\xbf\xbf 11'
	preen report -o report.html "$MISREAD/markup-name.bin"
	sed -n '/<svg/,/<\/svg>/{s/.*<svg/<svg/;p;/<\/svg>/q}' report.html | xmllint --noout -
}
