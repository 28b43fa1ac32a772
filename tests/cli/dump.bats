#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
load helpers
load expected
load live
load sched

@test "every field of an overhead record, in either byte order" {
	run -0 preen dump "$CASES/input/big-endian.raw"
	assert_equal "${lines[0]}" "seq            time  cpu  event         pid  type  irq  irqs  gap"
	assert_equal "${lines[5]}" "  5  20015998344704    3  SCHED_END    1234  RT      1     1"
	assert_equal "$output" "$(preen dump "$CASES/input/big-endian.as-little.raw")"
}

@test "gaps, marks and unknown events show" {
	assert_json "$(preen dump --json "$CASES/input/cpu-255.raw")" 'map(.gap) == [0, 0, 47, 0, 0]'
	assert_json "$(preen dump --json "$CASES/sanitizer/seq-wrap-32.clean")" '.[3] | .seq == 0 and .gap == 0'
	refute_contains "$(preen dump "$CASES/sanitizer/spike.raw")" MARKED
	assert_contains "$(preen dump --clean "$CASES/sanitizer/spike.raw")" MARKED
	printf '\1\0\0\0\0\0\0\0\1\0\0\0\0\xda\1\0\2\0\0\0\0\0\0\0\2\0\0\0\0\xd6\1\0' >fork.bin
	assert_json "$(preen dump --json fork.bin)" 'map(.event) == ["EVENT_218", "EVENT_214"]'
	assert_json "$(preen dump --json --event-table "$CASES/mc2.events" fork.bin)" \
		'map(.event) == ["SCHED_A_END", "RELEASE_LATENCY_A"]'
}

@test "the fields are ftdump's" {
	need_reference
	gen_trace --seed 5 --cpus 16 --locks 2M >t.bin
	"$FT_TOOLS/ftdump" t.bin | sed -nE 's/[a-z]+://g; s/ 0([0-9]) $/ \1/; /^[A-Z]/p' |
		awk '{ print $2, $4, $5, $1, $3, tolower($6), $7, $8 }' >theirs
	preen dump t.bin | awk 'NR > 1 { print $1, $2, $3, $4, $5, tolower($6), $7, $8 }' >ours
	assert_equal "$(wc -l <ours)" 131072
	cmp theirs ours
}

@test "the table and CSV agree on a long trace" {
	gen_trace --seed 6 --cpus 4 2M >t.bin
	preen dump t.bin | awk -v OFS=, 'NR > 1 { $9 += 0; print "t", $0 }' >table
	preen dump --format csv t.bin | tail -n +2 | cmp - table
	diff <(cut -d , -f 2-4,6 table) <(fields_of t.bin | cut -d , -f 1-3,5)
}

@test "each sched_trace type has its fields" {
	{
		st_name 1 7 '=1+1_and_16_long'
		st param 1 7 0 $((20 << 32 | 10)) $((2 << 40 | 1 << 32 | 30))
		st release 1 7 2 1000 1020
		st completion 1 7 2 1010 $((9 << 1 | 1))
		st_stock away 1 70000 1011 9
		st invalid 1 7 2 1012
	} >s.bin
	run -0 preen dump s.bin
	assert_equal "$output" "time  cpu  event          pid  job  detail
   -    1  NAME             7    0  name==1+1_and_16_long
   -    1  PARAM            7    0  cost=10 period=20 phase=30 partition=1 class=2
1000    1  RELEASE          7    2  deadline=1020
1010    1  COMPLETION       7    2  exec_time=9 forced=1
1011    1  SWITCH_AWAY  70000    0  tgid=70000 priority=120 state=R+
1012    1  TYPE_99          7    2"
	assert_contains "$(preen dump --format csv s.bin)" ",'=1+1_and_16_long,"
}

@test "programs get one table for all kinds of record" {
	st release 1 7 2 1000 1020 >s.bin
	run -0 preen dump --json "$CASES/input/first-pair.raw" s.bin "$CASES/states.alog"
	assert_json "$output" 'length == 13 and (map(keys) | unique | length) == 1'
	assert_json "$output" '.[3] | .seq == 4 and .time == 45 and .type == "RT" and .job == null'
	assert_json "$output" '.[4] | .stream == "s.bin" and .job == 2 and .deadline == 1020'
	assert_json "$output" '.[9] | .cpu == 400 and .id == 7 and .data == 5 and .comment == "half way"'
}

@test "no records is a header, and samples are refused" {
	: >t.bin
	run -0 --separate-stderr preen dump t.bin
	assert_equal "${#lines[@]}" 1
	: >t.float32
	run -1 preen dump t.float32
}

@test "a full disk is a failure, and memory stays flat" {
	gen_trace 64M >t.bin
	run -1 sh -c 'preen dump t.bin >/dev/full'
	assert_contains "$output" "No space left"
	assert_equal "$(ulimit -d 16000 && preen dump t.bin | wc -l)" 4194305
}

@test "an alog log has names and times in ns" {
	run -0 preen dump --json "$CASES/states.alog"
	assert_json "$output" 'map(.event) == ["outer loop_START", "inner_START", "send", "inner_END",
		"checkpoint", "receive", "outer loop_END", "inner_START"]'
	assert_json "$output" '.[3].time == 30500 and .[6].time == 1050000'
	cmp <(preen dump "$CASES/states.alog") <(tr '\n' '\r' <"$CASES/states.alog" | preen dump -)
}

@test "real alog logs hold what their headers say, however they are saved" {
	need_shared
	for log in "$SHARED"/real/alog/*; do
		assert_json "$(preen info --json "$log")" "$(awk '$1 == -2 { printf ".records == %d and ", $4 }
			$1 == -3 { printf ".processes == %d", $4 }' "$log")"
		{
			printf '\xef\xbb\xbf# saved again\r\n\r\n'
			sed -E 's/^(\S+) (\S+) /  \1\t\2 \t/; s/$/\r/; 20s/$/\n\n\t# remark/' "$log"
		} >saved
		cmp <(preen dump "$log") <(preen dump saved)
	done
}

@test "a malformed alog line is named, with its form" {
	sed '9s/ 20$/ twenty/' "$CASES/states.alog" >bad.log
	run -1 preen dump bad.log
	assert_contains "$output" 'bad.log:9: expected "type process task data cycle timestamp [comment]"'
	{ cat "$CASES/states.alog" && printf '1 0 0 0 0 1 %70000s\n' x; } >long.log
	run -1 preen dump long.log
	assert_contains "$output" "long.log:16: the line is longer"
}
