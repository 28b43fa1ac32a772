#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # run sets stderr
load helpers
load expected
load sched

# jobs_of FIELDS INPUT...: those fields of each row, with spaces between the rows.
jobs_of() {
	preen jobs --format csv --input-format sched-le "${@:2}" | tail -n +2 | cut -d , -f "$1" | xargs
}

@test "real captures give the reference's rows" {
	local folder checked=0

	need_shared
	for folder in "$SHARED"/real/sched/*/; do
		preen jobs --format csv "$folder"*.bin | cut -d , -f 1,3,5,7,11,12 >got.csv
		diff --strip-trailing-cr got.csv "$folder/jobs.csv"
		checked=$((checked + 1))
	done
	((checked >= 6))
}

@test "real captures: garbage execution times are left out, and true ones kept" {
	need_shared
	assert_equal "$(jobs_of 10 "$SHARED"/real/sched/gedf-4cpu-old-layout/*.bin)" ""
	assert_contains "$(jobs_of 10 "$SHARED"/real/sched/2cpu-unfinished-job/*.bin)" "27659602 55375438"
}

@test "seeded traces give every column of st-job-stats" {
	local seed

	need_reference
	for seed in {1..20}; do
		gen_sched --seed "$seed" --cpus $((1 + seed % 9)) --tasks $((3 + seed * 2)) 300K "$seed-"
		"$FT_TOOLS/st-job-stats" "$seed"-*.bin | grep -v '^#' | tr -d ' ' |
			sort -s -n -t , -k 1,1 >expected
		preen jobs --format csv "$seed"-*.bin | tail -n +2 | cut -d , -f 1,3-12 >got
		(($(wc -l <got) > 1000))
		diff got expected
	done
}

@test "a job's row and its task's summary" {
	{
		st_name 0 7 sixteen-letters!
		st param 0 7 0 $((900 << 32 | 50))
		st release 0 7 1 1000 1100
		st to 0 7 1 1010
		st away 0 7 1 1020
		st to 0 7 1 1030
		st away 0 7 1 1040
		st release 0 7 2 2000 2100
		st release 0 7 3 3000 3100
	} >a.bin
	{
		st to 1 7 1 1050
		st completion 1 7 1 1130 $((100 << 1 | 1))
		st completion 1 7 2 2100 $((201 << 1))
	} >b.bin
	assert_equal "$(jobs_of 1- a.bin b.bin)" \
		"7,sixteen-letters!,1,900,130,1,30,30,1,100,2,1,1000,10 7,sixteen-letters!,2,900,100,0,0,0,0,,0,0,2000,0"
	assert_equal "$(jobs_of 1- --summary a.bin b.bin)" "7,sixteen-letters!,900,2,1,1,130,30,2,1,0"
	run -0 --separate-stderr preen jobs --json a.bin b.bin
	assert_equal "$(jq -c '.[1] | [.response, .exec_time]' <<<"$output")" "[100,null]"
	assert_contains "$stderr" "1 of 3 jobs never completed"
}

@test "records count by their time, wherever they stand in the file" {
	{
		st release 0 7 2 5000 6000
		st release 0 7 1 1000 2000
		st to 0 7 2 4000
		st away 0 7 2 4500
		st to 0 7 2 5100
		st completion 0 7 2 5200
		st completion 0 7 1 1300
	} >a.bin
	assert_equal "$(jobs_of 3,5,11 a.bin)" "1,300,0 2,200,0"
}

@test "on a coarse clock a job leaves one CPU before it arrives on another" {
	{ st to 0 7 1 200 && st completion 0 7 1 300; } >a.bin
	{ st to 1 7 1 100 && st away 1 7 1 200; } >b.bin
	st release 2 7 1 100 900 >c.bin
	assert_equal "$(jobs_of 5,11,12 a.bin b.bin c.bin)" "200,1,1"
	assert_equal "$(jobs_of 5,11,12 c.bin b.bin a.bin)" "200,1,1"
}

@test "a repeated job number counts only what follows each release" {
	{
		st release 0 7 1 10 100
		st away 0 7 1 12
		st release 0 7 1 13 200
		st to 1 7 1 14
		st away 1 7 1 15
		st to 1 7 1 16
		st completion 1 7 1 50
		st release 0 7 1 60 300
		st completion 1 7 1 65
	} >a.bin
	assert_equal "$(jobs_of 5,11,12 a.bin)" "40,2,1 37,1,0 5,0,0"
}

@test "many releases that never complete take no long time" {
	perl -e 'print pack "CCvVQ<Q<", $_ % 3 ? 3 : 5 + $_ % 2, 0, 7, $_ % 5 ? 1 : $_, $_, 0 for 1 .. 600000' >a.bin
	assert_equal "$(ulimit -t 10 && jobs_of 4,5 --summary a.bin)" "0,400000"
}

@test "invalid records are skipped and counted" {
	{
		st release 0 7 1 10 100
		st invalid 0 7 1 20
		st completion 0 7 1 $((1 << 62))
		st completion 0 7 1 30
	} >a.bin
	run -0 --separate-stderr preen jobs --input-format sched --format csv a.bin
	assert_contains "${lines[1]}" "7,,1,,20,"
	assert_contains "$stderr" "skipped 2 "
}

@test "files of two runs are refused" {
	gen_sched --seed 1 48K one-
	gen_sched --seed 2 48K two-
	run -1 --separate-stderr preen jobs one-*.bin two-*.bin
	assert_contains "$stderr" "one-0.bin and two-0.bin both hold a schedule of CPU 0"
	assert_equal "$output" ""
}

@test "inputs without jobs give a header, and say why" {
	gen_sched --stock 48K stock-
	run -0 --separate-stderr preen jobs stock-*.bin
	assert_equal "${#lines[@]}" 1
	assert_contains "$stderr" "stock kernel"
	run -0 --separate-stderr preen jobs "$CASES/input/first-pair.raw"
	assert_equal "${#lines[@]}" 1
	assert_contains "$stderr" "--sched"
}

@test "a pipe and the other byte order give the same rows" {
	gen_sched --cpus 1 --tasks 3 48K st-
	preen jobs st-0.bin >expected
	assert_equal "$(jobs_of 1,3,5 st-0.bin)" "$(responses_of st-0.bin | xargs)"
	preen jobs - < <(cat st-0.bin) | cmp - expected
	perl -e '$/ = \24; while (<>) {
		my ($type, $word) = unpack "C x15 Q<";
		my $form = $type == 1 ? "a16" : $type == 2 ? "L3 a4" : $type == 5 ? "Q L2" : "Q2";
		my @fields = unpack "(CCSL $form)<";
		$fields[5] = $word >> 1 | $word << 63 if $type == 7;
		print pack "(CCSL $form)>", @fields }' st-0.bin >big.bin
	preen jobs big.bin | cmp - expected
}

@test "hostile names stay text" {
	# shellcheck disable=SC2016 # a task's name
	gen_sched --tasks 5 --name '=1+1' --name $'\e[2J' --name 'a,"b' --name '`id`' --name $'\xff' 48K st-
	assert_equal "$(preen jobs --summary --json st-*.bin | jq -c '[.[0,2,3].name]')" \
		"[\"=1+1\",\"a,\\\"b\",\"\`id\`\"]"
	refute_contains "$(preen jobs st-*.bin)" $'\e'
	refute_contains "$(preen jobs --format csv st-*.bin)" ",=1+1"
}
