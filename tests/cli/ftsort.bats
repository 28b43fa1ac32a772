# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load expected

copy_case() {
	install -m 644 "$CASES/$1" "$2"
}

counters() {
	awk -F: '/^(Total|Holes|Reordered|Non-monotonic|Seq. constraint|Implausible) *:/ {
		printf "%d ", $2 }'
}

without_privilege() {
	if ((EUID == 0)); then
		setpriv --bounding-set=-all --inh-caps=-all "$@"
	else
		"$@"
	fi
}

@test "every case matches in bytes and counters, and -s changes nothing" {
	while IFS=$'\t' read -r name rate records _ holes moved marked blocked implausible _; do
		options=()
		[[ $rate == - ]] || options=(-c "$rate")
		expected="$records $holes $moved $marked $blocked $implausible "
		copy_case "sanitizer/$name.raw" trace.bin
		assert_equal "$(ftsort -s "${options[@]}" trace.bin 2>&1 | counters)" "$expected"
		cmp trace.bin "$CASES/sanitizer/$name.raw"
		assert_equal "$(ftsort "${options[@]}" trace.bin 2>&1 | counters)" "$expected"
		cmp trace.bin "$CASES/sanitizer/$name.clean"
	done < <(tail -n +2 "$CASES/sanitizer/cases.tsv")
	assert_equal "$(ls -A)" trace.bin
}

@test "the model that other tests rely on gives the reference's bytes and counters" {
	local name rate expected

	while read -r name rate expected; do
		assert_equal "$(model_clean "${rate/-/0}" "$CASES/sanitizer/$name.raw" got | jq -r @tsv)" "$expected"
		cmp got "$CASES/sanitizer/$name.clean"
	done < <(grep ^mix- "$CASES/sanitizer/cases.tsv" | cut -f 1-9)
	[[ -s got ]]
}

@test "nine lines on stderr, and nothing on stdout" {
	run -0 --separate-stderr ftsort -s "$CASES/sanitizer/mix-dense.raw"
	assert_equal "$output" ""
	assert_equal "$(sed -E '8,9s/: [ 0-9]{7}\.[0-9]{2} /: N /' <<<"$stderr")" "\
Total           :      30000
Holes           :       1187
Reordered       :       1811
Non-monotonic   :       2316
Seq. constraint :        530
Implausible     :          0
Size            :       0.46 Mb
Time            : N s
Throughput      : N Mb/s"
}

@test "an empty file is fine under any name" {
	for name in empty.bin st-0.bin; do
		: >"$name"
		run -0 ftsort -e -c 2 "$name"
		assert_equal "$(counters <<<"$output")" "0 0 0 0 0 0 "
	done
}

@test "-v explains each decision once" {
	copy_case sanitizer/mix-dense.raw trace.bin
	ftsort -v -c 2.6 trace.bin >said
	cmp trace.bin "$CASES/sanitizer/mix-dense.clean"
	assert_equal "$(grep -c ': hole: ' said)" 1187
	assert_equal "$(grep -c ': moved: ' said)" 1811
	assert_equal "$(grep -c ': not moved: ' said)" 530
	assert_equal "$(grep -c ': marked: time ' said)" 2316
	run -0 --separate-stderr ftsort -s -v -c 1.1 "$CASES/sanitizer/division.raw"
	assert_contains "$output" "this latency is longer than the 30.0 ns"
}

@test "ties are marked at any rate" {
	copy_case sanitizer/tie.raw trace.bin
	ftsort -c 0.024 trace.bin
	cmp trace.bin "$CASES/sanitizer/tie.clean"
}

@test "CPU 255 is like any other" {
	copy_case input/cpu-255.raw high.bin
	renumber() {
		perl -e 'undef $/; for (unpack "(a16)*", <>) { substr($_, 12, 1) =~ tr/\xff/\x07/; print }' "$1"
	}
	renumber high.bin >low.bin
	run -1 cmp -s high.bin low.bin
	model_clean 0 low.bin expected
	ftsort high.bin
	ftsort low.bin
	cmp low.bin expected
	renumber high.bin | cmp - low.bin
}

@test "-e converts time, pid and flags, and only once" {
	copy_case input/big-endian.raw big.bin
	copy_case input/big-endian.as-little.raw little.bin
	ftsort -e big.bin
	ftsort little.bin
	cmp big.bin little.bin
	model_clean 0 "$CASES/input/big-endian.as-little.raw" expected
	cmp big.bin expected
	run -1 ftsort -e big.bin
	assert_contains "$output" "byte order already"
	cmp big.bin little.bin
}

@test "a wrapper's file is read in its new byte order after -e" {
	gen_trace --perfect 64K >native.bin
	gen_trace --perfect --foreign 64K >run_cpu=0.bin
	preen clean -o made run_cpu=0.bin
	mv made/manifest.json run.json
	ftsort -e run_cpu=0.bin
	assert_equal "$(preen dump run_cpu=0.bin | cksum)" "$(preen dump native.bin | cksum)"
	run -1 ftsort -e run_cpu=0.bin
	cmp run_cpu=0.bin native.bin
}

@test "without -e a foreign file is cleaned in its own byte order" {
	gen_trace --cpus 4 1M >native.bin
	gen_trace --cpus 4 --foreign 1M | tee foreign.bin >converted.bin
	preen clean --clock-rate 2.6GHz foreign.bin
	run -0 ftsort -c 2.6 foreign.bin
	assert_contains "$output" "other byte order"
	cmp foreign.bin foreign.clean
	model_clean 2.6 native.bin expected
	diff <(preen dump expected) <(preen dump foreign.bin)
	ftsort -c 2.6 -e converted.bin
	cmp converted.bin expected
}

@test "a schedule, text, a clean file and a capture's raw file are refused" {
	perl -e 'print pack("CCSLQQ", 3, 0, 7, $_, 1e9 + $_ * 1e6, 2e9) for 1 .. 50' >jobs.bin
	copy_case input/not-a-trace.txt text.bin
	copy_case sanitizer/not-idempotent.clean twice.clean
	preen clean -o run "$CASES/sanitizer/spike.raw"
	before=$(cksum jobs.bin text.bin twice.clean run/*)
	for refusal in jobs.bin:sched_trace text.bin:text "twice.clean:clean already" \
		"run/spike.raw:never changed"; do
		run -1 ftsort "${refusal%:*}"
		assert_contains "${output#*"${refusal%:*}"}" "${refusal#*:}"
	done
	assert_equal "$(cksum jobs.bin text.bin twice.clean run/*)" "$before"
}

@test "-s reads a read-only file, which is otherwise left alone" {
	install -m 444 "$CASES/sanitizer/mix-dense.raw" trace.bin
	without_privilege ftsort -s trace.bin
	run -1 without_privilege ftsort trace.bin
	assert_contains "$output" "trace.bin: Permission denied"
	cmp trace.bin "$CASES/sanitizer/mix-dense.raw"
}

@test "a pipe is counted with -s, and refused without" {
	run -0 ftsort -s <(cat "$CASES/sanitizer/spike.raw")
	assert_equal "$(counters <<<"$output")" "5 0 0 1 0 0 "
	run -1 ftsort <(cat "$CASES/sanitizer/spike.raw")
	assert_contains "$output" "cannot be changed in place"
}

@test "-c takes only a believable number of cycles per nanosecond" {
	copy_case sanitizer/mix-dense.raw trace.bin
	for rate in nan inf 2,6 2.6GHz 0 -1 "" 24 2000; do
		run -1 ftsort -c "$rate" trace.bin
		assert_contains "$output" "cycles per nanosecond"
	done
	assert_contains "$output" "try -c 2"
	cmp trace.bin "$CASES/sanitizer/mix-dense.raw"
	run -1 ftsort
	run -1 ftsort trace.bin trace.bin
}

@test "a few edits keep the file, and a rewrite keeps its mode and the link to it" {
	copy_case sanitizer/swap-after-5-lost.raw few.bin
	ln few.bin twin.bin
	ftsort few.bin
	cmp twin.bin "$CASES/sanitizer/swap-after-5-lost.clean"
	install -m 640 "$CASES/sanitizer/mix-dense.raw" many.bin
	ln -s many.bin link.bin
	ftsort -c 2.6 link.bin
	cmp many.bin "$CASES/sanitizer/mix-dense.clean"
	assert_equal "$(stat -c '%a %F' many.bin link.bin)" $'640 regular file\n777 symbolic link'
}

@test "a move across a page is never written into the file" {
	perl -e 'for (0 .. 254, 256, 255, 257 .. 300) {
		print pack("QLCCCC", 1000 + $_, $_, $_ % 2, 104, 1, 0) }' >trace.bin
	ln trace.bin twin.bin
	run -0 ftsort trace.bin
	assert_equal "$(counters <<<"$output")" "301 0 1 0 0 0 "
	run -1 cmp -s trace.bin twin.bin
}

@test "a rewrite that fails changes nothing" {
	copy_case sanitizer/mix-dense.raw trace.bin
	run -1 prlimit --fsize=100000 ftsort trace.bin
	assert_contains "$output" "File too large"
	cmp trace.bin "$CASES/sanitizer/mix-dense.raw"
	assert_equal "$(ls -A)" trace.bin
}

@test "a long rewrite is the same on one core and on all, and fails as cleanly" {
	for recipe in "--cpus 16" "--cpus 4 --shape silent-cpu" "--cpus 4 --foreign"; do
		read -ra words <<<"$recipe"
		gen_trace "${words[@]}" 9M | tee one.bin all.bin >raw.bin
		run -1 prlimit --fsize=1000000 ftsort -c 2.6 all.bin
		assert_contains "$output" "File too large"
		cmp all.bin raw.bin
		assert_equal "$(ftsort -c 2.6 all.bin 2>&1 | counters)" \
			"$(taskset -c 0 ftsort -c 2.6 one.bin 2>&1 | counters)"
		cmp all.bin one.bin
		gen_trace "${words[@]/--foreign/--seed=1}" 9M >native.bin
		model_clean 2.6 native.bin expected
		diff <(preen dump expected | cksum) <(preen dump all.bin | cksum)
	done
}

@test "killed at any moment, it has lost no record" {
	"$ROOT/tests/soak/ftsort_kills.sh" 30
}

@test "the worst cases take linear time and flat memory" {
	"$ROOT/tests/soak/clean_scaling.sh" 4
}

@test "long traces come out as from the reference" {
	need_reference
	for recipe in "" --locks "--cpus 16" "--msg --cpus 2 --disorder 0.0001" "--shape silent-cpu"; do
		read -ra words <<<"$recipe"
		gen_trace "${words[@]}" 12M | tee ours.bin >theirs.bin
		assert_equal "$(ftsort -c 2.6 ours.bin 2>&1 | counters)" \
			"$("$FT_TOOLS/ftsort" -c 2.6 theirs.bin 2>&1 | counters)"
		cmp ours.bin theirs.bin
	done
}
