#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The threaded code under ThreadSanitizer, which ends preen with status 66 at the first race.
load helpers

RATE=(--clock-rate 2.6GHz)

setup_file() {
	project_make tsan
	export TSAN_OPTIONS='halt_on_error=1 atexit_sleep_ms=0'
}

# 9M is enough for a file to be surveyed in two parts, and to be read by a second thread.
setup() {
	(($(nproc) > 1)) || skip "needs two cores"
	PATH=$BUILD_DIR/tsan:$PATH
	enter_scratch
	gen_trace --cpus 4 --locks 9M >large.bin
}

# threaded COMMAND...: it succeeds, and starts a thread besides the one that ThreadSanitizer adds.
threaded() {
	strace -f --seccomp-bpf -e trace=clone,clone3 -o clones "$@" >out
	(($(grep -c CLONE_THREAD clones) > 1)) || fail "no thread was started by: $*"
}

# Each sanitizer case has its reference result, and is a stream of its own.
copy_cases() {
	cp "$CASES"/sanitizer/mix-{dense,16-cpus,per-cpu}.raw .
}

assert_cases_are_clean() {
	local name

	for name in mix-{dense,16-cpus,per-cpu}; do
		cmp "$1/$name.clean" "$CASES/sanitizer/$name.clean"
	done
}

@test "the program under test has ThreadSanitizer" {
	TSAN_OPTIONS=verbosity=1 run -0 preen --version
	assert_contains "$output" "Running under ThreadSanitizer"
}

@test "several files are counted and cleaned at once" {
	copy_cases
	threaded preen info "${RATE[@]}" ./*.raw
	threaded preen clean "${RATE[@]}" ./*.raw
	assert_cases_are_clean .
	threaded preen clean "${RATE[@]}" ./*.raw -o run
	assert_cases_are_clean run
}

@test "threads share the progress line of a terminal" {
	copy_cases
	script -qec 'preen clean ./*.raw large.bin -o run' /dev/null
}

@test "one file is surveyed in parts, and rewritten through the relay" {
	threaded preen clean "${RATE[@]}" --check large.bin
	threaded preen clean "${RATE[@]}" large.bin
	model_clean 2.6 large.bin expected
	cmp large.clean expected
	threaded ftsort -c 2.6 large.bin
	cmp large.bin expected
	gen_trace --disorder 0.00001 9M >patched.bin
	threaded ftsort -c 2.6 patched.bin
}

@test "the relay starts again after a late verdict, and stops when a write fails" {
	gen_trace --shape late-bound 8M >late.bin
	threaded preen stats "${RATE[@]}" late.bin
	run -1 prlimit --fsize=1000000 preen clean "${RATE[@]}" large.bin
	assert_contains "$output" "File too large"
}

@test "stats shares one stream, and reads several at once" {
	copy_cases
	threaded preen stats "${RATE[@]}" large.bin
	threaded preen stats "${RATE[@]}" ./*.raw large.bin --by cpu --hist --worst 3
	threaded preen stats "${RATE[@]}" ./*.raw --by input --equalize
	threaded preen stats "$CASES/format-1" --worst 3
}

@test "streams are exported at once" {
	copy_cases
	threaded preen export "${RATE[@]}" ./*.raw --to float32 -o floats
	threaded preen export "${RATE[@]}" ./*.raw --to csv -o tables
	threaded preen export "${RATE[@]}" large.bin --to float32 -o floats
	threaded preen stats "${RATE[@]}" floats/*
}

@test "the recorder drains while the read engine's thread writes" {
	copy_cases
	gen_trace --shape late-bound 4M >late.bin
	threaded preen record --io read "${RATE[@]}" --buffer-size 192K -o run \
		--replay={large.bin,late.bin,mix-{dense,16-cpus,per-cpu}.raw}
	cmp large.bin run/large.raw
	assert_cases_are_clean run
	threaded preen record --io read "${RATE[@]}" --keep-last 1h --max-size 4M -o last --replay large.bin
	threaded ftcat --clean piped.clean "${RATE[@]}" mix-dense.raw
	cmp out mix-dense.raw
	run -1 prlimit --fsize=1000000 preen record --io read --replay large.bin -o full
	assert_contains "$output" "File too large"
}
