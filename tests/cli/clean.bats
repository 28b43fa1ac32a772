# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load expected

RATE=(--clock-rate 2.6GHz)
COUNTERS='[.records, .lost, .holes, .reordered, .non_monotonic, .blocked_moves, .implausible]'

copy_case() {
	install -D -m 644 "$CASES/sanitizer/$1.raw" "$2"
}

assert_is_clean() {
	cmp "$CASES/sanitizer/$1.clean" "$2"
}

record_cases() {
	preen record -o "$1" "${@:2}" --replay "$CASES/sanitizer/mix-dense.raw" \
		--replay "$CASES/sanitizer/mix-16-cpus.raw" 2>/dev/null
}

edit_manifest() {
	jq "$2" "$1/manifest.json" >edited
	mv edited "$1/manifest.json"
}

snapshot() {
	find . -type f -printf '%p %i ' -exec cksum {} \; | sort
}

@test "every case matches in bytes and counters" {
	while IFS=$'\t' read -r name rate records lost holes moved marked blocked implausible _; do
		options=()
		[[ $rate == - ]] || options=(--clock-rate "${rate}GHz")
		copy_case "$name" "$name.bin"
		for mode in --check --json; do
			assert_equal "$(preen clean "$mode" --json "${options[@]}" "$name.bin" 2>/dev/null |
				jq -c ".streams[] | $COUNTERS")" \
				"[$records,$lost,$holes,$moved,$marked,$blocked,$implausible]"
		done
		assert_is_clean "$name" "$name.clean"
		cmp "$name.bin" "$CASES/sanitizer/$name.raw"
	done < <(tail -n +2 "$CASES/sanitizer/cases.tsv")
}

@test "--check writes nothing, and reads a pipe" {
	copy_case mix-dense a.bin
	before=$(snapshot)
	run -0 preen clean --check --format csv "${RATE[@]}" a.bin - < <(cat a.bin)
	assert_contains "${lines[1]}" "a,cpu,30000,98000,1187,1811,2316,530,162"
	assert_contains "${lines[2]}" "stdin,cpu,30000,98000,1187,1811,2316,530,162"
	assert_equal "${#lines[@]}" 3
	assert_equal "$(snapshot)" "$before"
	assert_equal "$(preen clean --check --format json a.bin 2>/dev/null | jq '.[0].holes')" 1187
	run -2 preen clean --check -o out a.bin
}

@test "an unknown rate skips rule 3 and says so once" {
	copy_case mix-dense a.bin
	run -0 --separate-stderr preen clean --json a.bin "$CASES/sanitizer/spike.raw" --check
	assert_equal "$(jq '.streams[0].implausible' <<<"$output")" 0
	assert_equal "$(grep -c 'rule 3 is skipped' <<<"$stderr")" 1
}

@test "ties are in order on a slow clock, and the manifest says so" {
	preen clean --clock-rate 24MHz -o out "$CASES/sanitizer/tie.raw"
	cmp out/tie.raw out/tie.clean
	assert_equal "$(jq .clock.ties_in_order out/manifest.json)" true
}

@test "a clean file has its raw file's byte order" {
	gen_trace --cpus 4 1M >native.bin
	gen_trace --cpus 4 --foreign 1M >foreign.bin
	preen clean "${RATE[@]}" native.bin foreign.bin
	run -1 cmp -s native.clean foreign.clean
	model_clean 2.6 native.bin expected
	cmp native.clean expected
	mkdir again
	mv foreign.clean again/native.clean
	preen dump native.clean >native.txt
	(cd again && preen dump native.clean) | cmp - native.txt
}

@test "late verdicts are the same online and offline" {
	for shape in silent-cpu late-bound unbounded; do
		gen_trace --shape "$shape" 9M >"$shape.bin"
	done
	preen record -o run "${RATE[@]}" --replay silent-cpu.bin --replay late-bound.bin \
		--replay unbounded.bin
	preen clean "${RATE[@]}" --json silent-cpu.bin late-bound.bin unbounded.bin >offline.json
	for shape in silent-cpu late-bound unbounded; do
		cmp "$shape.clean" "run/$shape.clean"
		clean_by_hand "$shape" "$shape.bin" | cmp - "$shape.clean"
	done
	assert_equal "$(jq -c ".streams[] | $COUNTERS" offline.json)" \
		"$(jq -c ".streams[] | $COUNTERS" run/manifest.json)"
}

@test "a capture gets the same clean files and manifest again" {
	record_cases run "${RATE[@]}"
	cp -r run before
	echo spoilt >run/mix-dense.clean
	rm run/mix-16-cpus.clean
	preen clean run
	diff -r before run
	assert_is_clean mix-dense run/mix-dense.clean
	assert_is_clean mix-16-cpus run/mix-16-cpus.clean
}

@test "an incomplete capture is finished" {
	record_cases run "${RATE[@]}"
	edit_manifest run '.complete = false | .streams[] |= (.cleaned = false | .records = 0 | .holes = 0)'
	truncate -s 4096 run/*.clean
	preen clean run
	assert_is_clean mix-dense run/mix-dense.clean
	assert_equal "$(jq -c '[.complete, .recovered, .streams[0].holes]' run/manifest.json)" \
		'[true,true,1187]'
}

@test "the loose files of a killed wrapper are finished" {
	copy_case mix-dense from/run_cpu=0.bin
	preen record -o made "${RATE[@]}" --replay from/run_cpu=0.bin
	mv made/run_cpu=0.raw run_cpu=0.bin
	head -c 4096 made/run_cpu=0.clean >run_cpu=0.clean
	jq '.complete = false | .streams[].cleaned = false' made/manifest.json >run.json
	run -1 preen info run_cpu=0.clean
	preen clean run_cpu=0.bin
	assert_is_clean mix-dense run_cpu=0.clean
	preen info run_cpu=0.clean
	assert_equal "$(jq -c '[.complete, .recovered, .streams[0].implausible]' run.json)" '[true,true,162]'
}

@test "a wrapper's clean files that lack rule 3 are not read as if they had it" {
	copy_case mix-dense run_cpu=0.bin
	copy_case mix-per-cpu run_cpu=1.bin
	preen clean -o made run_cpu=?.bin
	mv made/*.clean .
	mv made/manifest.json run.json
	run -1 preen stats "${RATE[@]}" run_cpu=0.clean
	assert_contains "$output" "name its raw file"
	preen clean "${RATE[@]}" run_cpu=0.bin
	assert_equal "$(preen info --json run_cpu=0.clean | jq .clock.hz)" 2600000000
	run -1 preen stats run_cpu=1.clean
	preen clean run_cpu=1.bin
	assert_is_clean mix-dense run_cpu=0.clean
	assert_is_clean mix-per-cpu run_cpu=1.clean
}

@test "a rerun's system calls grow only as the files do, and few touch a wrapper's manifest" {
	for count in 20 80; do
		mkdir "$count"
		for ((cpu = 0; cpu < count; cpu++)); do
			cp "$CASES/sanitizer/spike.raw" "$count/run_cpu=$cpu.bin"
		done
		preen clean "${RATE[@]}" -o made "$count"/*.bin >/dev/null
		mv made/*.clean "$count"
		jq '.streams[].non_monotonic = 0' made/manifest.json >"$count/run.json"
		rm -r made
		strace -fy -e trace=%file,%fstat,pread64 -o "$count.calls" preen clean "$count"/*.bin >/dev/null
		assert_equal "$(grep -c 'pread64(.*run.json>' "$count.calls")" 2 # to open, and to update
		assert_equal "$(grep -c 'rename.*"run.json"' "$count.calls")" 1
		assert_equal "$(jq '[.streams[].non_monotonic] | add' "$count/run.json")" "$count"
	done
	(($(grep -vc resumed 80.calls) <= 4 * $(grep -vc resumed 20.calls)))
}

@test "a capture learns its clock rate, and is never read from stale clean files" {
	record_cases run
	right=$(preen dump --clean "${RATE[@]}" run | cksum)
	[[ $right != "$(preen dump --clean run | cksum)" ]]
	preen clean "${RATE[@]}" run
	assert_is_clean mix-dense run/mix-dense.clean
	assert_equal "$(jq .clock.hz run/manifest.json)" 2600000000
	truncate -s 4096 run/mix-dense.clean
	assert_equal "$(preen dump --clean run | cksum)" "$right"
}

@test "a clean file that outlasts its raw file is kept" {
	record_cases run "${RATE[@]}"
	truncate -s 4096 run/mix-dense.raw
	run -1 preen clean run
	assert_contains "$output" "mix-dense.clean: has records that"
	assert_is_clean mix-dense run/mix-dense.clean
}

@test "a capture that is being recorded is only checked" {
	record_cases run "${RATE[@]}"
	run -1 flock run preen clean run
	assert_contains "$output" "is being recorded"
	flock run preen clean --check run
}

@test "two inputs with one base name stay apart" {
	copy_case mix-dense "one dir/t.bin"
	copy_case mix-per-cpu two/t.bin
	copy_case mix-16-cpus two/t.raw
	run -0 preen clean "${RATE[@]}" "one dir/t.bin" two/t.bin two/t.raw
	assert_contains "$output" "one dir/t.bin  t "
	assert_is_clean mix-dense "one dir/t.clean"
	assert_is_clean mix-per-cpu two/t.clean
	assert_is_clean mix-16-cpus two/t-2.clean
	preen clean "${RATE[@]}" -o out "one dir/t.bin" two/t.bin
	assert_is_clean mix-dense out/t.clean
	assert_is_clean mix-per-cpu out/t-2.clean
}

@test "-o makes a capture, and a rerun works" {
	copy_case partial-tail a.bin
	for _ in 1 2; do
		preen clean "${RATE[@]}" -o new/out a.bin - <"$CASES/sanitizer/mix-dense.raw"
		cmp a.bin new/out/a.raw
		assert_is_clean partial-tail new/out/a.clean
		assert_is_clean mix-dense new/out/stdin.clean
	done
	assert_equal "$(jq -c '[.complete, .streams[].cleaned]' new/out/manifest.json)" '[true,true,true]'
	assert_equal "$(find new/out -type f | wc -l)" 5
}

@test "-o copies a capture, and gives each of several its own directory" {
	record_cases a/run "${RATE[@]}"
	record_cases b/run "${RATE[@]}"
	copy_case mix-per-cpu loose.bin
	preen clean a/run -o alone
	diff -r -x manifest.json a/run alone
	assert_is_clean mix-dense alone/mix-dense.clean
	preen clean a/run -o a/run
	preen clean "${RATE[@]}" a/run loose.bin b/run -o all
	diff -r -x manifest.json a/run all/run
	diff -r -x manifest.json b/run all/run-2
	assert_is_clean mix-per-cpu all/loose.clean
}

@test "-o does not mix files of different clocks" {
	record_cases fast "${RATE[@]}"
	record_cases slow --clock-rate 1GHz
	run -1 preen clean -o out fast/mix-dense.raw slow/mix-dense.raw
	assert_contains "$output" "different clocks"
	preen clean -o out fast/mix-dense.raw fast/mix-16-cpus.raw
	assert_is_clean mix-dense out/mix-dense.clean
}

@test "no output replaces an input, an unrelated file or another capture" {
	copy_case mix-dense a.bin
	copy_case mix-per-cpu b.bin
	copy_case mix-per-cpu other/a.bin
	copy_case mix-per-cpu c.clean
	copy_case mix-per-cpu link.bin
	echo "my notes" >a.clean
	cp a.bin b.clean
	ln c.clean c.bin
	ln -s a.bin link.clean
	record_cases run "${RATE[@]}"
	preen clean -o out a.bin
	before=$(snapshot)
	for arguments in a.bin b.bin c.bin link.bin run/mix-dense.raw "-o run a.bin" "-o out b.bin" \
		"-o out other/a.bin"; do
		read -ra words <<<"$arguments"
		run -1 preen clean "${words[@]}"
		assert_equal "$(snapshot)" "$before"
	done
}

@test "the clean file of an earlier recording stays until the user removes it" {
	copy_case mix-dense a.bin
	preen clean "${RATE[@]}" a.bin
	copy_case mix-per-cpu a.bin
	run -1 preen clean "${RATE[@]}" a.bin
	assert_contains "$output" "a.clean: is not from the recording that is now in a.bin"
	assert_contains "$output" "delete or rename it"
	assert_is_clean mix-dense a.clean
	rm a.clean
	preen clean "${RATE[@]}" a.bin
	assert_is_clean mix-per-cpu a.clean
}

@test "what is not a raw overhead trace is refused before anything is written" {
	copy_case spike good.bin
	perl -e 'print pack("CCSLQQ", 3, 0, 7, $_, 1e9 + $_ * 1e6, 2e9) for 1 .. 50' >jobs.bin
	run -1 preen clean good.bin jobs.bin
	assert_contains "$output" "jobs.bin: is a sched_trace file"
	run -1 preen clean good.bin "$CASES/input/not-a-trace.txt"
	assert_contains "$output" "text"
	run -1 preen clean good.bin "$CASES/sanitizer/not-idempotent.clean"
	assert_contains "$output" "is clean already"
	run -1 preen clean good.bin - < <(cat good.bin)
	assert_contains "$output" "give -o DIR"
	assert_equal "$(ls -A)" $'good.bin\njobs.bin'
}

@test "a write that fails leaves the earlier clean file, and no other" {
	copy_case mix-dense a.bin
	preen clean "${RATE[@]}" a.bin
	before=$(snapshot)
	run -1 prlimit --fsize=100000 preen clean a.bin
	assert_contains "$output" "a.clean: File too large"
	assert_equal "$(snapshot)" "$before"
}

@test "progress shows only on a terminal, and is erased" {
	gen_trace --perfect 16M >a.bin
	slowly="strace -f -o /dev/null -e inject=pread64:delay_enter=20000 preen clean --check a.bin"
	run -0 script -qec "$slowly" /dev/null
	drawn_and_erased=$'\rpreen: [0-9]+% of 1.*\r +\rstream'
	[[ $output =~ $drawn_and_erased ]]
	run -0 sh -c "$slowly"
	refute_contains "$output" "% of"
}

@test "--event-table reaches a wrapper's manifest" {
	cp "$CASES/sanitizer/spike.raw" run_cpu=0.bin
	preen clean "${RATE[@]}" -o made run_cpu=0.bin
	mv made/manifest.json run.json
	echo 'FORKED 116 pair' >fork.events
	preen clean --event-table fork.events run_cpu=0.bin
	assert_equal "$(jq '.events[] | select(.name == "FORKED").id' run.json)" 116
}
