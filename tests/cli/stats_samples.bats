#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The samples are ft2csv's, apart from its faults.
load helpers
load expected
load live
load samples

compare_with_ft2csv() {
	rm -rf out
	preen export "$1" --to csv -o out 2>/dev/null
	/usr/bin/python3 "$BATS_TEST_DIRNAME/stats_ft2csv.py" "$FT_TOOLS/ft2csv" "$1" out
}

# With FT_TOOLS, each fault is also shown in the reference.
reference_gives() {
	[[ -n ${FT_TOOLS:-} ]] || return 0
	assert_equal "$("$FT_TOOLS/ft2csv" "$2" "$3" 2>/dev/null | cut -d ' ' -f 3 | xargs)" "$1"
}

@test "seeded traces give ft2csv's samples" {
	local shape counts seed=0

	need_reference
	for shape in '' '--cpus 16' '--msg --cpus 4' '--locks' '--locks --cpus 16'; do
		# shellcheck disable=SC2086 # options
		gen_trace --seed $((++seed)) --outliers 0.002 $shape 1M >"$seed.bin"
		preen clean --clock-rate 2.6GHz "$seed.bin"
		counts=$(compare_with_ft2csv "$seed.clean")
		assert_json "$counts" '.equal > 20000 and .unexplained == null'
	done
}

@test "seeded locks with suspensions give ft2csv's samples" {
	need_reference
	# Eight tasks on four CPUs, each of which moves to another CPU while it waits.
	perl -e 'srand 1;
		@shapes = ([30, 31], [30, 38, 39, 31], [32, 38, 100, 101, 39, 33], [40, 41],
			[30, 38, 39, 38, 39, 31], [42, 100, 101, 104, 105, 43], [10, 11], [20, 110, 21]);
		for $seq (1 .. 60000) {
			$pid = 1 + int rand 8;
			$todo[$pid] = [@{$shapes[rand @shapes]}] unless @{$todo[$pid]};
			$event = shift @{$todo[$pid]};
			$cpu[$pid] = int rand 4 if $event == 39;
			$time += 1 + int rand 500;
			print pack "Q< L< C4", $time | $pid << 48, $seq, $cpu[$pid], $event, rand() < 0.02 ? 5 : 1, 0;
		}' >a.clean
	assert_json "$(compare_with_ft2csv a.clean)" \
		'."equal suspended" > 3000 and ."scheduler inside" > 1000 and .unexplained == null'
}

@test "a live capture gives ft2csv's samples" {
	local file

	need_reference
	need_bpf
	preen record --source bpf -o run -- cyclictest -q -p 80 -t 2 -i 500 -l 1000
	for file in run/*.clean; do
		compare_with_ft2csv "$file"
	done >counts
	assert_json "$(jq -s . counts)" '(map(.equal) | add) > 4000 and all(.unexplained == null)'
}

@test "mended: a START before the first END counts" {
	assert_equal "$(durations SCHED "$CASES/input/first-pair.raw")" "10 15"
	reference_gives 15 SCHED "$CASES/input/first-pair.raw"
}

@test "mended: a marked record voids the pair" {
	overheads 101:1 100:10 255:15 101:20 100:30 255:35:1 101:41 >a.clean
	assert_equal "$(columns samples,max,marked a.clean)" "1 11 1"
	reference_gives "10 11" SCHED a.clean
	assert_equal "$(columns samples "$CASES/input/marked-span.raw" -e sched)" 0
}

@test "mended: a pair that spans a wrap counts" {
	local bits

	for bits in 32 48; do
		assert_equal "$(columns samples,min,max "$CASES/sanitizer/time-wrap-$bits.raw")" "4 100 100"
		reference_gives "100 100 100" SCHED "$CASES/sanitizer/time-wrap-$bits.clean"
	done
}

@test "mended: a pair of no length counts on a slow clock, and a lock always" {
	overheads 101:1 31:2 100:10 101:10 100:20 101:21 30:30 31:30 >a.clean
	assert_equal "$(durations SCHED a.clean --clock-rate 24MHz)" "0 1"
	assert_equal "$(columns overhead,samples,backwards a.clean --clock-rate 1GHz)" "LOCK 1 0; SCHED 1 1"
	reference_gives 1 SCHED a.clean
}

@test "mended: a lock pair counts with scheduler records inside" {
	overheads 41:1 40:10 100:15 101:20 102:500 103:510 41:513 >a.bin
	assert_equal "$(durations UNLOCK a.bin)" 8
	reference_gives "" UNLOCK a.bin
}

@test "mended: ENDs, markers and marked records start no pair" {
	overheads 31:1 30:10 38:20 39:30 31:40 101:50 102:60 103:70 255:80 >a.clean
	assert_equal "$(columns overhead,samples,max a.clean)" "LOCK 1 20; SCHED2 1 10"
}

@test "mended: a fork's pair above 200 is no single value" {
	printf 'ISOLATE 210 pair\nLEVEL_A 214 value\n' >events.txt
	overheads 211:1 210:1000 214:5000 211:1030 >a.bin
	assert_equal "$(columns overhead,unit,max a.bin --event-table events.txt --input-format overheads-le)" \
		"ISOLATE cycles 30; LEVEL_A us 5"
}

@test "mended: durations are exact integers" {
	overheads 101:1 100:10 101:$((2 ** 40 + 11)) >a.bin
	assert_equal "$(columns max a.bin)" $((2 ** 40 + 1))
	assert_equal "$(durations SCHED a.bin)" $((2 ** 40 + 1))
}

@test "mended: a second export gives the same files" {
	gen_trace --locks 256K >a.bin
	preen export a.bin --to float32 -o out
	cp -r out first
	preen export a.bin --to float32 -o out
	diff -r first out
	model_clean 0 a.bin expected.clean
	diff <(perl -0777 -ne 'print "$_\n" for unpack "f*"' out/*=CXS.float32 | sort -n) \
		<(switch_costs expected.clean)
}

@test "mended: unmatched lock STARTs take linear time" {
	perl -e 'print pack "Q< L< C4", $_ | ($_ % 65536) << 48, $_, 0, 30, 1, 0 for 1 .. 1e6' >a.bin
	# A search from each START would take 65536 million steps.
	ulimit -t 10
	assert_equal "$(columns samples,incomplete a.bin)" "0 1000000"
}

@test "float32 exports have the names and the samples of ft-extract-samples" {
	local file name=overheads_host=a_scheduler=GSN-EDF_trace=n=4

	need_reference
	# An END of each kind comes first, so that the reference skips nothing.
	overheads 101:1 115:2 100:10 101:25 114:30 115:70 208:900 >"${name}_cpu=0.bin"
	overheads 191:1 190:10:0:7:0 191:90:0:7:0 >"${name}_msg=0.bin"
	preen export ./*.bin --to float32 -o out
	PATH=$FT_TOOLS:$PATH ft-extract-samples ./*.bin
	assert_equal "$(cd out && echo ./*)" "$(echo ./*.float32)"
	for file in *.float32; do
		[[ -s $file ]]
		cmp "$file" "out/$file"
	done
}
