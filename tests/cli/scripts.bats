#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The judges of scripts/test and scripts/bench can fail, and a test gets only its own packages.
load helpers

# tally STATUS STRICT LINE...: prints "passed failed skipped".
tally() {
	printf '%s\n' "${@:3}" |
		awk -f "$ROOT/scripts/tally.awk" -v status="$1" -v strict="$2" -v counts=counts >summary
	cat counts
}

bench_line() {
	awk -f "$ROOT/tests/bench/line.awk" "$@" /dev/null
}

@test "a failed test and a crash each count as a failure" {
	assert_equal "$(tally 0 '' 1..2 'ok 1 a' 'ok 2 b')" "2 0 0"
	assert_equal "$(tally 1 '' 1..2 'ok 1 a' 'not ok 2 b')" "1 1 0"
	assert_equal "$(tally 134 '' 1..1 'ok 1 - a')" "1 1 0"
}

@test "a file fails if it ran no test, or not as many as it planned" {
	assert_equal "$(tally 0 '')" "0 1 0"
	assert_equal "$(tally 0 '' 1..0)" "0 1 0"
	assert_equal "$(tally 0 '' 'ok 1 a')" "1 1 0"
	assert_equal "$(tally 0 '' 1..3 'ok 1 a')" "1 2 0"
	assert_contains "$(<summary)" "ran 1 of 3 planned tests"
	assert_equal "$(tally 0 '' 1..1 'ok 1 - a' 1..1 'ok 1 - b')" "2 0 0"
}

@test "CI accepts only the skips for FT_TOOLS, LITMUS_KERNEL and ../shared" {
	assert_equal "$(tally 0 '' 1..1 'ok 1 a # skip needs root')" "0 0 1"
	assert_contains "$(cat summary)" "needs root"
	assert_equal "$(tally 0 1 1..1 'ok 1 a # skip needs root')" "0 1 0"
	assert_equal "$(tally 0 1 1..1 'ok 1 a # skip FT_TOOLS is not set')" "0 0 1"
	assert_equal "$(tally 0 1 1..1 'ok 1 a # skip LITMUS_KERNEL is not set')" "0 0 1"
	assert_equal "$(tally 0 1 1..1 '../shared is missing' 'not ok 1 # SKIP a')" "0 0 1"
	assert_equal "$(tally 0 1 1..2 'ok 1 - a' 'not ok 2 # SKIP b')" "1 1 0"
}

# stand_in NAME SCRIPT: a file of scripts/ in a tree that has only the real scripts/test.
stand_in() {
	mkdir -p scripts
	cp "$ROOT"/scripts/{test,tally.awk} scripts
	printf '#!/bin/sh\n%s\n' "$2" >"scripts/$1"
	chmod +x "scripts/$1"
}

@test "the lint and a fuzz target pass only if they checked something" {
	touch a_fuzz.c
	echo 'build/fuzz/a_fuzz:' >Makefile
	stand_in packages true
	while read -r count status expected; do
		stand_in lint "echo 'Files that pass the lint: $count'; exit $status"
		stand_in fuzz "echo 'stat::number_of_executed_units: $count' >&2; exit $status"
		run -$((count == 0 || status)) scripts/test lint a_fuzz.c
		assert_equal "${lines[-1]}" "$expected, 0 skipped"
	done <<-EOF
		7 0 2 passed, 0 failed
		0 0 0 passed, 2 failed
		7 1 0 passed, 2 failed
	EOF
}

# Which of four large packages the test files need.
large_packages() {
	"$ROOT/scripts/packages" --list test "$@" |
		sed -nE '/^(chromium|clang-tidy|qemu-system-x86|qemu-user)$/p' | xargs
}

@test "a test file needs only the packages that it uses" {
	assert_equal "$(large_packages)" "chromium clang-tidy qemu-system-x86 qemu-user"
	assert_equal "$(large_packages tests/cli/{clean,stats}.bats tests/unit/clock_test.c)" ""
	assert_equal "$(large_packages tests/cli/report.bats)" chromium
	assert_equal "$(large_packages lint ./tests/vm/module.bats)" "clang-tidy qemu-system-x86"
	assert_equal "$(large_packages tests/cli/static.bats)" qemu-user
	run -0 "$ROOT/scripts/packages" --list test tests/cli/record_faults.bats
	assert_contains "$output" e2fsprogs
}

@test "a benchmark row fails below its must and above its limits" {
	run -0 bench_line preen=90 reference=450 must=3 aim=5
	assert_contains "$output" "5.00x"
	run -1 bench_line preen=90 reference=260 must=3 aim=5
	run -1 bench_line preen=12 limit=5
	run -1 bench_line preen=1 memory=100 memory_limit=64
}

@test "measure sees a child's memory, and a command's failure" {
	run -0 measure 'dd if=/dev/zero of=/dev/null bs=40M count=1 status=none; true'
	awk '{ exit !($3 >= 40 && $3 < 60) }' <<<"$output"
	run -1 measure 'false; true'
}
