#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `make static`, natively and for a 32-bit and a big-endian machine under qemu-user.
load helpers
load expected

declare -gA triplet=([arm]=arm-linux-gnueabihf [s390x]=s390x-linux-gnu)

# use native|arm|s390x: builds that binary, and makes $static the command that runs it.
use() {
	if [[ $1 == native ]]; then
		project_make static CFLAGS=-O2
		static=(as_linux_4_9 "$BUILD_DIR/static/preen")
	else
		"$ROOT/scripts/cross-jansson" "${triplet[$1]}-gcc" || skip "apt has no jansson for $1"
		project_make static CROSS_COMPILE="${triplet[$1]}-" CFLAGS='-O2 -Werror'
		static=("qemu-$1" "$BUILD_DIR/static-${triplet[$1]}/preen")
	fi
}

counters() {
	jq -r '.streams[0] | [.records, .lost, .holes, .reordered, .non_monotonic, .blocked_moves,
		.implausible] | @tsv' "$@"
}

passes_the_sanitizer_cases() {
	local name rate expected options count=0

	while read -r name rate expected; do
		options=(--input-format overheads-le)
		[[ $rate == - ]] || options+=(--clock-rate "${rate}GHz")
		"${static[@]}" clean --json "${options[@]}" -o "$name" "$CASES/sanitizer/$name.raw" >out
		assert_equal "$name $(counters out)" "$name $expected"
		cmp "$name/$name.clean" "$CASES/sanitizer/$name.clean"
		count=$((count + 1))
	done < <(tail -n +2 "$CASES/sanitizer/cases.tsv" | cut -f 1-9)
	assert_equal "$count" "$(find "$CASES/sanitizer" -name '*.raw' | wc -l)"
}

records_a_replay() {
	local order expected

	gen_trace --cpus 4 3M >trace.bin
	expected=$(model_clean 2.6 trace.bin expected.clean | jq -r @tsv)
	for order in '' --foreign; do
		gen_trace --cpus 4 $order 3M >trace.bin
		preen record --replay trace.bin --clock-rate 2.6GHz -o "ours$order"
		"${static[@]}" record --replay trace.bin --clock-rate 2.6GHz -o "theirs$order"
		cmp trace.bin "theirs$order/trace.raw"
		cmp "ours$order/trace.clean" "theirs$order/trace.clean"
		assert_equal "$(counters "theirs$order/manifest.json")" "$expected"
		assert_equal "$(jq -r .io "theirs$order/manifest.json")" read
	done
	cmp theirs/trace.clean expected.clean
}

same_output() {
	preen "$@" >expected
	"${static[@]}" "$@" >got
	diff expected got
	(($(wc -l <got) > 1))
}

gives_the_same_rows() {
	gen_trace --cpus 4 --locks 1M >trace.bin
	gen_sched --cpus 2 96K schedule
	same_output stats --format csv --tasks all --clock-rate 2.6GHz trace.bin
	same_output stats --format csv --by cpu "$CASES/format-1"
	same_output dump "$CASES/format-1"
	same_output jobs --format csv schedule?.bin
	diff <(tail -n +2 got | cut -d , -f 1,3,5) <(responses_of schedule?.bin)
	same_output jobs --format csv --summary schedule?.bin
	model_clean 2.6 trace.bin expected.clean
	assert_switch_costs "$("${static[@]}" stats --json --clock-rate 2.6GHz trace.bin)" expected.clean
}

@test "the static binary needs no library" {
	use native
	run -0 readelf --dynamic "$BUILD_DIR/static/preen"
	assert_contains "$output" "no dynamic section"
}

@test "the stand-in for Linux 4.9 refuses a newer system call" {
	gen_trace 4096 >trace.bin
	preen record --io uring --replay trace.bin -o new
	run -1 as_linux_4_9 preen record --io uring --replay trace.bin -o old
	assert_contains "$output" io_uring
}

@test "with the system calls of Linux 4.9, the static binary cleans, records and analyses" {
	use native
	passes_the_sanitizer_cases
	records_a_replay
	gives_the_same_rows
}

@test "with the system calls of Linux 4.9, record runs a command and the drop-ins work" {
	use native
	cp "$CASES/sanitizer/mix-dense.raw" trace.bin
	as_linux_4_9 "$BUILD_DIR/static/ftcat" trace.bin >copy.bin
	cmp trace.bin copy.bin
	as_linux_4_9 "$BUILD_DIR/static/ftsort" -c 2.6 copy.bin
	cmp copy.bin "$CASES/sanitizer/mix-dense.clean"
	mkfifo pipe.bin
	run -7 "${static[@]}" record --replay pipe.bin -o run -- \
		sh -c 'cat trace.bin >pipe.bin; exit 7'
}

@test "armhf passes the sanitizer cases" {
	use arm
	passes_the_sanitizer_cases
}

@test "armhf records a replay" {
	use arm
	records_a_replay
}

@test "armhf gives the same rows" {
	use arm
	gives_the_same_rows
}

@test "armhf sees the whole of a file over 4 GiB" {
	use arm
	gen_trace 1M >big.bin
	preen record --replay big.bin -o run 2>log
	# list takes the size and reads no records, which under emulation would take minutes.
	truncate -s 5G run/big.raw
	run -0 "${static[@]}" list run
	assert_contains "$output" "has $((5 * 2 ** 30 / 16)) records"
}

@test "the soak run for large files on 32 bits works on a small one" {
	use arm
	bash "$ROOT/tests/soak/large-file-32-bit.sh" 2M
}

@test "s390x passes the sanitizer cases" {
	use s390x
	passes_the_sanitizer_cases
}

@test "s390x records a replay" {
	use s390x
	records_a_replay
}

@test "s390x gives the same rows" {
	use s390x
	gives_the_same_rows
}
