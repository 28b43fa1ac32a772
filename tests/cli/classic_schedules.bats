#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# st-dump, st-job-stats and st-draw.
load helpers
load sched

GSN_EDF=("$CASES"/litmus/gsn-edf/sched?.raw)

# alike FILTER COMMAND...: both exit alike, and print the same once it has passed the filter.
alike() {
	local ours=0 theirs=0

	"${@:2}" >ours 2>/dev/null || ours=$?
	"$FT_TOOLS/$2" "${@:3}" >theirs 2>/dev/null || theirs=$?
	assert_equal $ours $theirs
	cmp <("$1" <ours) <("$1" <theirs) || fail "they differ for: ${*:2}"
}

# Sorts the lines of each nanosecond. The file record-times has every record's, in order.
settle_ties() {
	paste record-times - | sort -k 1,1n -k 2
}

without_execution_times() {
	cut -d , -f 1-8,10-
}

# agrees_on FILTER FILE...: the filter is for the rows of jobs.
agrees_on() {
	local filter=$1 pid period options

	shift
	perl -e '$/ = \24; print "0\n"; for (map { [unpack "C x7 Q<"] } grep length == 24, <>) {
		print $$_[0] > 2 ? $$_[1] : 0, "\n" }' "$@" | sort -n >record-times
	alike settle_ties st-dump -c "$@"
	for options in -r -rf -rc; do
		alike cat st-dump $options "$@"
	done
	alike "$filter" st-job-stats "$@"
	read -r pid _ period _ < <(tail -n 1 theirs | tr -d ,)
	[[ $pid != '#' ]] || read -r pid _ period _ < <(grep -m 1 -v '^#' theirs | tr -d ,)
	for options in -m -r '-r -m' "-p $pid" '-n rtspin' '-n nobody' "-t $period" '-m -t 10' '-t 10 -m'; do
		# shellcheck disable=SC2086 # words
		alike "$filter" st-job-stats $options "$@"
	done
}

@test "st-dump and st-job-stats print what the originals do, for LITMUS^RT's captures" {
	need_reference
	for capture in "$CASES"/litmus/*/; do
		agrees_on cat "$capture"/sched?.raw
	done
}

@test "they do so for public captures too, but for an old kernel's execution times" {
	need_reference
	need_shared
	agrees_on cat "$SHARED"/cases/litmus/pfair/sched?.raw
	for capture in "$SHARED"/real/sched/*/; do
		filter="cat"
		[[ $capture != *old-layout* ]] || filter=without_execution_times
		agrees_on $filter "$capture"/*.bin
	done
	assert_equal "$(st-job-stats "$SHARED"/real/sched/*old-layout/*.bin | grep -v '^#' |
		cut -d , -f 9 | sort -u | xargs)" 0
}

@test "times in ms round as the originals' do" {
	need_reference
	for job in {1..60}; do
		st release 0 7 "$job" $((job * 10 ** 9)) $((job * 10 ** 9 + job * 1005000))
		st completion 0 7 "$job" $((job * 10 ** 9 + job * 15000))
	done >st-0.bin
	alike cat st-job-stats -m st-0.bin
	alike cat st-dump st-0.bin
}

@test "the older names and a capture's directory give the same, in the old layout" {
	{
		st_name 0 7 $'a\nb'
		st release 0 7 2 1000000 3000000
		st to 0 7 2 1000000
		st completion 0 7 2 4500000 $((2 * 1200000))
		st release 0 7 3 5000000 7000000
	} >st-0.bin
	run -0 --separate-stderr st_job_stats -m st-0.bin
	assert_equal "${lines[1]}" '# task NAME=a\x0ab PID=7 COST=0.00 PERIOD=0.00 CPU=-1'
	assert_equal "${lines[2]}" "$(printf '%6s,%6s,%11s,%11s,%9s,%11s,%11s,%8s,%11s,%13s,%13s' \
		7 2 0.00 3.50 1 1.50 1.50 0 1.20 0 0)"
	# shellcheck disable=SC2154 # run sets it
	assert_contains "$stderr" '1 of 2 jobs never completed'
	run -0 st_show st-0.bin
	assert_equal "${lines[1]}" '[         1] RELEASE            7/2     on CPU  0   3.00ms'
	assert_equal "$(st-dump -r st-0.bin)/$(st-dump -rf st-0.bin)" '/  1.00ms'
	cmp <(st-job-stats "$CASES/litmus/gsn-edf") <(st-job-stats "${GSN_EDF[@]}")
	run -1 st-job-stats -r st-0.bin
	assert_contains "$output" 'has no release of the task set'
}

@test "one file for each CPU is one schedule, whatever the names, but two runs stay apart" {
	mkdir a b
	cp "${GSN_EDF[0]}" a/st_core=0.bin
	cp "${GSN_EDF[1]}" b/st_core=1.bin
	: >idle_core=2.bin
	cmp <(st-job-stats ./?/*.bin idle*.bin) <(st-job-stats "${GSN_EDF[@]}")
	cmp <(st-dump ./?/*.bin) <(st-dump "${GSN_EDF[@]}")
	other=$CASES/misread/missing-jobs.bin
	cmp <(st-dump "${GSN_EDF[@]}" "$other") <(st-dump "${GSN_EDF[@]}" && st-dump "$other")
}

@test "st-draw names its file and places its window as the original does" {
	cp "${GSN_EDF[0]}" s_x=1_cpu=0.bin
	cp "${GSN_EDF[1]}" s_x=1_cpu=1.bin
	# The task set is released at 1571 ms.
	while read -r from until options; do
		# shellcheck disable=SC2086 # words
		run -0 st-draw -v $options s_*.bin
		assert_contains "$output" "${from}s to ${until}s"
	done <<-END
		1.5710 2.5710 -x 3 -y 4 --margin 5 --major-ticks 0 --minor-ticks 0
		0.1000 1.1000 -f 100
		1.5810 1.6010 -r -f 10 -l 20
		1.6010 1.6210 -r -u 50 -l 20
		1.6000 1.9000 -q 100 -f 1610 -u 1900 -l 5
	END
	pdftotext s_x=1.pdf - | grep 'rtspin 46'
	# Task 43 has a period of 10 ms, and job 3 at the release.
	st-draw -r -f 705 -l 9 -o plain.pdf s_*.bin
	st-draw -r -f 705 -l 9 -o numbered.pdf -j s_*.bin
	pdftotext numbered.pdf - | grep -w 74
	run -1 grep -w 74 <(pdftotext plain.pdf -)
}

@test "bad input is named, and nothing is overwritten" {
	for command in st-dump st-job-stats st-draw; do
		for bad in "$CASES"/{litmus/gsn-edf/cpu0.raw,input/not-a-trace.txt} missing.bin; do
			run -1 $command "${GSN_EDF[0]}" "$bad"
			assert_contains "$output" "$command: $bad: "
		done
		run -1 $command
	done
	echo precious >mine.pdf
	run -1 st-draw -o mine.pdf "${GSN_EDF[@]}"
	run -1 st-draw -f 99999 "${GSN_EDF[@]}"
	assert_contains "$output" 'the window lies outside'
	run -1 st-draw -f 1700 -u 1600 "${GSN_EDF[@]}"
	assert_equal "$(cat ./*)" precious
	for command in st-dump st-job-stats; do
		run -1 sh -c "$command '${GSN_EDF[0]}' >/dev/full"
		assert_contains "$output" 'No space left'
	done
}
