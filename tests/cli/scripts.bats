#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The judges of scripts/test and scripts/bench can fail.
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

@test "a failed test, a crash and a failed lint each count as a failure" {
	assert_equal "$(tally 1 '' 'ok 1 a' 'not ok 2 b')" "1 1 0"
	assert_equal "$(tally 134 '' 'ok 1 - a')" "1 1 0"
	assert_equal "$(tally 2 '' 'x.c:1: error')" "0 1 0"
	assert_equal "$(tally 0 '')" "1 0 0"
}

@test "CI accepts only the skips for FT_TOOLS and ../shared" {
	assert_equal "$(tally 0 '' 'ok 1 a # skip needs root')" "0 0 1"
	assert_contains "$(cat summary)" "needs root"
	assert_equal "$(tally 0 1 'ok 1 a # skip needs root')" "0 1 0"
	assert_equal "$(tally 0 1 'ok 1 a # skip FT_TOOLS is not set')" "0 0 1"
	assert_equal "$(tally 0 1 '../shared is missing' 'not ok 1 # SKIP a')" "0 0 1"
	assert_equal "$(tally 0 1 'ok 1 - a' 'not ok 2 # SKIP b')" "1 1 0"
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
