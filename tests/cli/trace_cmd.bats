#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Stored files of trace-cmd. tests/vm/trace_cmd.bats records new ones.
load helpers
load trace_cmd

DATS=$CASES/trace-cmd

as_version_6() {
	trace-cmd convert --file-version 6 -i "$1" -o "$2" >convert.log 2>&1
}

# overwrite FILE OFFSET: with standard input.
overwrite() {
	dd of="$1" bs=4096 seek="$2" oflag=seek_bytes conv=notrunc status=none
}

# Where the events of CPU 0 begin in a file of version 6.
first_page() {
	trace-cmd dump --flyrecord "$1" | awk '/offset, size of cpu 0/ { print $1 }'
}

@test "versions 6 and 7 give the slices of trace-cmd report, and the same jobs" {
	as_version_6 "$DATS/trace.dat" 6.dat
	assert_slices_as_reported "$DATS/trace.dat"
	assert_slices_as_reported 6.dat
	diff <(preen jobs --format csv "$DATS/trace.dat") <(preen jobs --format csv 6.dat)
}

@test "the jobs are those that the workload logged" {
	preen jobs --format csv "$DATS/trace.dat" >jobs.csv
	run -0 python3 "$ROOT/tests/cli/compare_jobs.py" "$DATS/trace.log" jobs.csv
	jq -e '.absolute | .jobs == 20 and .missed > 0' <<<"$output"
}

@test "the commands that take a schedule take it, under any name and from a pipe" {
	cp "$DATS/trace.dat" 'my trace'
	preen plot 'my trace' --kind schedule -o chart.svg
	grep -q absolute chart.svg
	preen report 'my trace' -o report.html
	grep -q absolute report.html
	preen export 'my trace' --to perfetto -o out.pftrace
	grep -qa absolute out.pftrace
	run -0 preen dump 'my trace'
	assert_contains "$output" TIMER_FIRED
	run -3 preen check 'my trace' --require 'missed<=0'
	diff <(preen jobs 'my trace') <(gzip <'my trace' | zcat | preen jobs -)
}

@test "explain finds the timer and the interrupts in it" {
	run -0 preen explain "$DATS/trace.dat" --worst 20 --json
	jq -e 'any(.cause == "timer") and any(.cause == "interrupt" and .by == "local_timer")' <<<"$output"
}

@test "it names the events that are missing, and the manual's line that records them" {
	run -0 preen info "$DATS/switches.dat"
	assert_contains "$output" "switches.dat: lacks the events sched_waking sched_wakeup"
	assert_contains "$output" hrtimer_expire_entry
	line=$(grep -o 'trace-cmd record .*' <<<"$output")
	assert_contains "$(tr -d '\\\n' <"$ROOT/docs/trace-cmd.md" | tr -s ' ')" "$line"
	assert_slices_as_reported "$DATS/switches.dat"
}

@test "a cut file is refused by name" {
	as_version_6 "$DATS/trace.dat" 6.dat
	for file in "$DATS/trace.dat" 6.dat; do
		size=$(stat -c %s "$file")
		for length in 0 10 11 30 1000 $((size / 2)) $((size * 3 / 4)); do
			head -c $length "$file" >trace.dat
			run -1 preen jobs trace.dat
			assert_contains "$output" "preen: trace.dat: "
		done
	done
}

@test "a bad page ends its CPU with a note, and no bound can then be shown to hold" {
	as_version_6 "$DATS/trace.dat" 6.dat
	reported_slices 6.dat >all
	page=$(($(first_page 6.dat) + 3 * 4096))
	run -0 preen check 6.dat --require 'missed<=100'
	# The page is wiped, or its time is far ahead, or its length is too great.
	for damage in "0 $(printf '\\0%.0s' {1..16})" '6 \x01' '9 \x7f'; do
		cp 6.dat bad.dat
		printf %b "${damage#* }" | overwrite bad.dat $((page + ${damage%% *}))
		run -3 preen check bad.dat --require 'missed<=100'
		assert_contains "$output" "bad.dat: CPU 0's events are damaged"
		preen sql bad.dat --format csv -q 'select s.cpu, t.tid, s.ts, s.ts_end
			from sched s join thread t using (utid) where s.dur >= 0' | sed 1d | tr , ' ' | sort >some
		grep -q '^0 ' some
		assert_equal "$(comm -13 all some)" ''
	done
}

@test "a CPU whose compressed events have vanished is told of" {
	cp "$DATS/trace.dat" bad.dat
	start=$(trace-cmd dump --options bad.dat | awk '/id, data offset and size/ && !n++ { print $2 }')
	head -c 64 /dev/zero | overwrite bad.dat "$start"
	run -0 preen jobs bad.dat
	assert_contains "$output" "bad.dat: CPU 0's events are damaged"
	assert_contains "$output" "may have been lost"
}

@test "no damage crashes or hangs preen" {
	"$ROOT/tests/soak/damaged-trace-dat.sh" 40
}
