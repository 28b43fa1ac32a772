#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Files as people keep them: joined, from forks, cleaned before, copied short, or in a directory.
load helpers
load samples

MISREAD=$CASES/misread
RATE=(--clock-rate 1GHz)

# rows QUERY INPUT...: the result without its header, with ";" between the rows.
rows() {
	preen sql --format csv "${RATE[@]}" -q "$1" "${@:2}" 2>sql.err | tail -n +2 | paste -sd ';'
}

# parts FILE: the stray bytes, the offset, the records and the loss of each part.
parts() {
	preen info --json "$1" 2>info.err |
		jq -r '.streams[0].parts // [] | map("\(.stray_bytes) \(.offset) \(.records) \(.lost)") | join("; ")'
}

lost() {
	preen info --json "$1" 2>info.err | jq '.streams[0].lost'
}

# pairs CPU SEQ TIME COUNT [STEP]: SCHED samples of 500 ticks, one in each STEP, on a 48-bit clock.
pairs() {
	perl -e 'my ($cpu, $seq, $time, $count, $step) = @ARGV;
		print pack "Q< L< C4", ($time + ($_ >> 1) * ($step // 1000) + $_ % 2 * 500) % (1 << 48) | 7 << 48,
			$seq + $_, $cpu, 100 + $_ % 2, 1, 0 for 0 .. 2 * $count - 1' "$@"
}

# loss_marks INPUT: how many a Perfetto export has.
loss_marks() {
	preen export "${RATE[@]}" --to perfetto -o - "$1" 2>export.err |
		perl -0777 -ne 'print scalar(() = /lost in /g)'
}

@test "a file that was cut and appended to gives the samples of both parts, through every command" {
	cp "$MISREAD/cut-then-appended.bin" cut.bin
	assert_equal "$(columns overhead,samples "${RATE[@]}" cut.bin)" "SCHED 100; CXS 99"
	assert_contains "$(<stats.err)" "7 stray bytes at offset 3184"
	refute_contains "$(<stats.err)" lost
	assert_equal "$(parts cut.bin)" "0 0 199 0; 7 3191 200 0"
	assert_equal "$(rows 'select count(*), min(ts), max(ts) / 1000000 from samples' cut.bin)" \
		199,1000003100,2000
	assert_equal "$(durations CXS cut.bin | wc -w)" 99
	assert_equal "$(loss_marks cut.bin)" 0

	mkdir apart
	cat <(head -c 3184 cut.bin) <(tail -c +3192 cut.bin) >apart/cut.bin
	preen plot "${RATE[@]}" -o plot.svg cut.bin
	(cd apart && preen plot "${RATE[@]}" -o plot.svg cut.bin)
	cmp plot.svg apart/plot.svg
	run -0 preen report "${RATE[@]}" -o report.html cut.bin
	refute_contains "$output" "were lost"
	grep -q '<td>CXS .*<td> *99<td>' report.html
}

@test "clean and ftsort refuse stray bytes with their offset, and change nothing" {
	cp "$MISREAD/cut-then-appended.bin" cut.bin
	for command in "preen clean" "preen clean --check" "preen clean -o out" ftsort "ftsort -s"; do
		# shellcheck disable=SC2086 # several words
		run -1 $command cut.bin
		assert_contains "$output" "cannot be cleaned with stray bytes at offset 3184"
	done
	cmp cut.bin "$MISREAD/cut-then-appended.bin"
	assert_equal "$(ls -I '*.err')" cut.bin
}

@test "concatenated CPUs and appended runs lose nothing, and keep their own times" {
	for name in cpus-concatenated runs-appended; do
		assert_equal "$(parts "$MISREAD/$name.bin")" "0 0 200 0; 0 3200 200 0"
		assert_equal "$(columns samples "$MISREAD/$name.bin")" "100; 100"
		refute_contains "$(<stats.err)" lost
		assert_equal "$(loss_marks "$MISREAD/$name.bin")" 0
		preen clean -o "$name" "$MISREAD/$name.bin"
		assert_equal "$(jq -c '.streams[0] | [.lost, .holes]' "$name/manifest.json")" '[0,1]'
		assert_equal "$(parts "$name")" "0 0 200 0; 0 3200 200 0"
	done
	assert_equal "$(rows 'select cpu, min(ts) from samples group by 1' cpus-concatenated)" \
		"0,1000003100;1,1000008955"
	assert_equal "$(rows 'select min(ts), max(ts) from samples' runs-appended)" \
		1000008955,900000649618
	preen export --to perfetto -o runs.pftrace runs-appended
	grep -aq 'Recording 2: CPU 0 SCHED' runs.pftrace
}

@test "true loss still shows in a joined file, and alone is no joint" {
	{
		pairs 0 1 $((9 << 32)) 50
		pairs 0 5101 $((10 << 32)) 50
	} >lossy.bin
	assert_equal "$(parts lossy.bin)/$(lost lossy.bin)" /5000
	{
		cat lossy.bin
		pairs 1 900000 $((11 << 32)) 20
		pairs 1 900047 $((12 << 32)) 20
		pairs 0 1 $((13 << 32)) 20
	} >joined.bin
	assert_equal "$(parts joined.bin)" "0 0 200 5000; 0 3200 80 7; 0 4480 40 0"
	assert_equal "$(lost joined.bin) $(loss_marks joined.bin)" "5007 2"
}

@test "loss is no joint where the clock wraps, or one time is wrong" {
	for bits in 32 48; do
		{
			pairs 0 1 $(((1 << bits) - 90000)) 50
			pairs 0 5101 70000 50
		} >wrap.bin
		assert_equal "$(parts wrap.bin)/$(lost wrap.bin)" /5000
	done
	{
		pairs 0 1 $((9 << 32)) 50
		pairs 0 101 $((90 << 32)) 1
		pairs 0 5103 $((10 << 32)) 50
	} >spike.bin
	assert_equal "$(parts spike.bin)/$(lost spike.bin)" /5000
}

@test "loss is no joint where it hides the wrap of a 32-bit clock" {
	{
		pairs 0 1 $((3 << 30)) 50 800000
		pairs 0 5101 $((1 << 30)) 50 800000
	} >narrow.bin
	assert_equal "$(parts narrow.bin)/$(lost narrow.bin)" /5000
}

@test "loss is no joint where the one time of a CPU before it is wrong" {
	{
		pairs 0 1 $((9 << 32)) 50
		pairs 1 101 $((90 << 32)) 1
		pairs 1 5103 $((10 << 32)) 20
		pairs 0 5143 $((11 << 32)) 20
	} >spike.bin
	assert_equal "$(parts spike.bin)/$(lost spike.bin)" /5000
}

@test "heavy loss gives no stray bytes" {
	gen_trace --seed 5 --cpus 16 --holes 0.2 --outliers 0.001 128K >lossy.bin
	assert_equal "$(parts lossy.bin)" ""
	run -0 ftsort lossy.bin
}

@test "no sample and no outlier's surroundings span two parts" {
	pairs 0 1 1000000 20 >whole.bin
	{
		head -c $((19 * 16)) whole.bin
		printf 'Killed\n'
		tail -c +$((19 * 16 + 1)) whole.bin
	} >joined.bin
	assert_equal "$(columns samples joined.bin)" 19
	{
		overheads 100:5000 101:5100 100:6000 101:9000
		pairs 0 90000 1000 20
	} >runs.bin
	run -0 --separate-stderr preen stats --worst 1 --format csv runs.bin
	assert_equal "$(grep -o @ <<<"$output" | wc -l)" 4
}

@test "a neighbour two seconds earlier is no wrap" {
	overheads 100:1000000000 101:1000000100 100:3000000000 101:3000009000 >slow.bin
	run -0 --separate-stderr preen stats "${RATE[@]}" --worst 1 --format csv slow.bin
	assert_contains "$output" "SCHED_END@-1999999.9 "
}

@test "samples stay in order over the 48-bit wrap, wherever each CPU begins" {
	local wrap=$((1 << 48))

	pairs 0 1 $((wrap - 1000)) 4 4200000000 >cpu0.bin
	pairs 1 70000 2000 4 >cpu1.bin
	cat cpu1.bin cpu0.bin >both
	for inputs in "cpu0.bin cpu1.bin" both; do
		# shellcheck disable=SC2086 # a word each
		assert_equal "$(rows "select cpu, min(ts) - $wrap, max(ts) - $wrap from samples group by 1" $inputs)" \
			"0,-1000,12599999000;1,2000,5000"
	done
}

@test "schedules that are cut and appended to at random places keep every whole record" {
	gen_sched --seed 5 --cpus 4 64K gen
	RANDOM=14
	for source in gen?.bin "$CASES"/litmus/{gsn-edf,psn-edf-fmlp}/sched?.raw; do
		for _ in 1 2 3; do
			local at=0 records=$(($(stat -c %s "$source") / 24)) length
			: >joined.bin
			: >whole.bin
			for stray in $((1 + RANDOM % 23)) $((1 + RANDOM % 23)) $((1 + RANDOM % 23)) 0; do
				length=$((stray ? 12 + RANDOM % (records / 4 - 12) : records - at))
				dd if="$source" iflag=skip_bytes,count_bytes skip=$((24 * at)) \
					count=$((24 * length + stray)) status=none | tee -a joined.bin |
					head -c $((24 * length)) >>whole.bin
				at=$((at + length + 1))
			done
			cmp <(preen dump joined.bin 2>dump.err) <(preen dump whole.bin)
			assert_contains "$(<dump.err)" "stray bytes in 3 places"
		done
		cmp <(preen jobs joined.bin 2>/dev/null) <(preen jobs whole.bin 2>/dev/null)
	done
}

@test "unknown event ids are named, with their counts and what to do" {
	local file=$MISREAD/unknown-events.bin

	for command in info stats "export --to csv -o out" "plot -o p.svg" "report -o r.html"; do
		# shellcheck disable=SC2086 # several words
		run -0 --separate-stderr preen $command "$file"
		# shellcheck disable=SC2154 # run sets it
		assert_contains "$stderr" "170 (50 records), 171 (50 records), 172 (50 records), 173 (50 records); --event-table"
	done
	assert_equal "$(rows 'select count(*) from samples' "$file")" 50
	assert_contains "$(<sql.err)" "170 (50 records)"
	run -0 preen stats "$MISREAD/runs-appended.bin"
	refute_contains "$output" --event-table
}

@test "analysis gives a file that ftsort has marked only rule 3" {
	overheads 110:10 110:20 110:50 110:60 110:40 110:30 110:70 >small.bin
	for seed in 1 2 3; do
		gen_trace --seed $seed --cpus 4 --outliers 0.05 1M >"large$seed.bin"
	done
	# Its only mark comes late, where no look at the start of the file finds it.
	# shellcheck disable=SC2046 # a word each
	overheads $(seq -f 110:%.0f 9000) 110:90{10,20,50,60,40,30,70} $(seq -f 110:%.0f 10000 15000) >late.bin
	for file in small.bin large?.bin late.bin; do
		cp "$file" sorted
		ftsort sorted 2>first.log
		cmp <(preen dump --clean --clock-rate 2.6GHz "$file") <(preen dump --clean --clock-rate 2.6GHz sorted)
		# ftsort itself still applies every rule, and finds more to mark.
		ftsort -s sorted 2>second.log
		grep -q 'Non-monotonic *: *[1-9]' second.log
	done
}

@test "a raw file that was copied short stays short after cleaning" {
	cp -r "$CASES/litmus/gsn-edf" run
	chmod -R u+w run
	records=$(($(stat -c %s run/cpu0.raw) / 16))
	truncate -s 1600 run/cpu0.raw
	rm run/cpu0.clean
	preen clean run
	preen clean run
	preen clean -o copy run
	for input in run copy run/cpu0.raw run/cpu0.clean; do
		run -0 preen stats "$input"
		assert_contains "$output" "has 100 records, but its manifest says $records"
	done
	assert_equal "$(preen info --json run | jq -c '[.complete, .streams[0].original_records]')" \
		"[false,$records]"
}

@test "a directory without a manifest is read as its trace files, each once" {
	mkdir -p old/deeper
	for cpu in 0 1; do
		pairs $cpu 1 1000 10 >"old/overheads_n=4_cpu=$cpu.bin"
	done
	gen_sched --cpus 2 16K old/st-x-
	run -0 preen clean old
	preen export --to float32 -o old old
	for backup in .bin~ .bin.bak .bin.1 .bin.orig _old.bin " copy.bin"; do
		cp "old/overheads_n=4_cpu=0.bin" "old/overheads_n=4_cpu=0$backup"
	done
	cp "old/overheads_n=4_cpu=0.bin" old/.hidden.bin
	cp "old/overheads_n=4_cpu=0.bin" old/deeper
	echo notes >old/README
	touch old/done
	mkfifo old/pipe
	assert_equal "$(columns n,samples --by n old)" "4 20"
	cmp <(preen jobs old/) <(preen jobs old/st-x-?.bin)
	rm old/overheads*.bin
	assert_equal "$(columns samples old)" 20
	rm old/*.clean
	assert_equal "$(columns samples old)" 20

	run -1 ftsort old/deeper
	assert_contains "$output" "is a directory"
	mkdir empty
	run -1 preen stats empty
	assert_contains "$output" "empty: holds neither a manifest.json nor any trace file"
}
