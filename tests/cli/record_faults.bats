#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Whatever ends a recording, its raw files are true prefixes and the cause is named.
# shellcheck disable=SC2154 # record_helpers and bats set them
load helpers
load record_helpers

assert_recovers() {
	assert_equal "$(manifest "$1" .complete)" false
	run -0 preen info "$1"
	assert_contains "$output" incomplete
	preen clean "$1" >/dev/null
	cp "$1/$2.raw" bare.bin
	preen clean --clock-rate 2.6GHz bare.bin >/dev/null
	cmp bare.clean "$1/$2.clean"
	rm bare.*
}

# strace counts calls per thread, and with --io read one thread makes all the writes.
record_with_fault() {
	strace -f -o /dev/null -P "$PWD/$1" -e inject="$2" \
		preen record --io read --clock-rate 2.6GHz --replay t.bin -o out
}

@test "a trickle reaches the file without being asked, and survives SIGKILL" {
	gen_trace 200000 >t.bin
	for io in uring read; do
		start_piped_recording --io $io -o $io
		cat t.bin >&"$feed"
		wait_until has_size $io/pipe.raw 200000
		kill -9 "$recorder"
		finish_recording 137
		cmp t.bin $io/pipe.raw
		assert_recovers $io pipe
	done
}

@test "a killed recording of a pipe still knows the byte order" {
	gen_trace --foreign 200000 >t.bin
	start_piped_recording -o out
	cat t.bin >&"$feed"
	wait_until has_size out/pipe.raw 200000
	kill -9 "$recorder"
	finish_recording 137
	assert_recovers out pipe
}

@test "kills at random moments leave a prefix and a recoverable capture" {
	"$ROOT/tests/soak/record-kills.sh" 20
}

@test "a file-size limit stops the recording and keeps what was written" {
	gen_trace 8M >t.bin
	for io in uring read; do
		run -1 prlimit --fsize=3000001 preen record --io $io --clock-rate 2.6GHz \
			--replay t.bin -o $io
		assert_contains "$output" "$io/t.raw: File too large"
		has_size $io/t.raw 3000001
		assert_prefix $io/t.raw t.bin
		assert_recovers $io t
	done
}

@test "a full disk stops the recording and keeps what was written" {
	need_root
	gen_trace 16M >t.bin
	mkdir disk
	for io in uring read; do
		run -1 unshare -m sh -c "mount -t tmpfs -o size=5m none disk
			preen record --io $io --clock-rate 2.6GHz --replay t.bin -o disk/$io
			status=\$?; cp -r disk/$io .; exit \$status"
		assert_contains "$output" "t.raw: No space left on device"
		[[ -s $io/t.raw ]]
		assert_prefix $io/t.raw t.bin
		assert_recovers $io t
	done
}

@test "EIO or a quota on the raw file is named" {
	gen_trace 16M >t.bin
	for fault in "EIO:Input/output error" "EDQUOT:Disk quota exceeded"; do
		run -1 record_with_fault out/t.raw "pwritev:error=${fault%:*}:when=3+"
		assert_contains "$output" "out/t.raw: ${fault#*:}"
		assert_equal "$(manifest out .error)" "${fault#*:}"
		[[ -s out/t.raw ]]
		assert_prefix out/t.raw t.bin
		assert_recovers out t
		rm -r out
	done
}

@test "a failed sync is a failed recording" {
	gen_trace 1M >t.bin
	run -1 record_with_fault out/t.raw fsync:error=EIO
	assert_contains "$output" "out/t.raw: Input/output error"
	assert_equal "$(manifest out .complete)" false
}

@test "if the final manifest cannot be written, the first one stays and that is said" {
	gen_trace 1M >t.bin
	run -1 strace -f -o /dev/null -e 'inject=/^rename:error=ENOSPC:when=2' \
		preen record --clock-rate 2.6GHz --replay t.bin -o out
	assert_contains "$output" "out/manifest.json: No space left on device"
	assert_contains "$output" "preen clean"
	refute_contains "$output" "wrote out"
	assert_equal "$(find out -type f | sort | xargs)" "out/manifest.json out/t.clean out/t.raw"
	cmp t.bin out/t.raw
	assert_recovers out t
}

@test "a read error is named" {
	gen_trace 16M >t.bin
	run -1 record_with_fault t.bin read:error=EIO:when=6+
	assert_contains "$output" "t.bin: Input/output error"
	assert_prefix out/t.raw t.bin
	assert_recovers out t
}

@test "if only the clean file fails, raw recording goes on" {
	gen_trace 16M >t.bin
	run -1 record_with_fault out/t.clean pwritev:error=EIO:when=2+
	assert_contains "$output" "out/t.clean: Input/output error"
	assert_contains "$output" "preen clean"
	cmp t.bin out/t.raw
	[[ ! -e out/t.clean ]]
	lost=$(manifest out .streams[0].lost)
	preen clean out >/dev/null
	((lost > 0 && lost == $(manifest out .streams[0].lost)))
	preen clean --clock-rate 2.6GHz t.bin >/dev/null
	cmp t.clean out/t.clean
}

@test "a file system that refuses direct writes gets ordinary ones" {
	gen_trace 8M >t.bin
	record_with_fault out/t.raw pwritev:error=EINVAL:when=1 2>log
	cmp t.bin out/t.raw
}

@test "draining goes on while the disk stalls" {
	# CPU 1's second record is a spike, as its third shows once the write is under way.
	perl -e 'for (1 .. 600000) {
		print pack("QLCCCC", ($_ == 2 ? 1e12 : 1000 * $_) | 42 << 48, $_,
			$_ < 3 || $_ == 400000, 104 + $_ % 2, 1, 0) }' >t.bin
	mkfifo pipe
	strace -f -o /dev/null -e inject=pwritev:delay_enter=3s:when=1 \
		preen record --io read --buffer-size 12M --replay pipe -o out -- \
		sh -c 'cat t.bin >pipe; stat -c %s out/pipe.raw >size' 2>log
	# The pipe holds 1 MiB, so the rest was read before anything was written.
	assert_equal "$(cat size)" 0
	cmp t.bin out/pipe.raw
	assert_equal "$(manifest out .streams[0].non_monotonic)" 1
	assert_clean_reproduces out
}

@test "more late verdicts than are put off all reach the clean file" {
	perl -e 'for (0 .. 99999) {
		print pack("QLCCCC", ($_ >= 100 && $_ < 200 ? 1e12 : 1000 + 1000 * $_) | 42 << 48, $_,
			$_ < 200 || $_ >= 99900 ? $_ % 100 + 1 : 0, 104 + $_ % 2, 1, 0) }' >t.bin
	preen record --buffer-size 192K --input-format overheads --replay t.bin -o out 2>log
	assert_equal "$(manifest out .streams[0].non_monotonic)" 100
	assert_clean_reproduces out
}

@test "a frozen disk loses nothing while the buffers last, and then exactly what is counted" {
	need_bpf
	"$ROOT/tests/soak/record-stall.sh" 1
}

@test "768 streams work under a soft limit of 1024 descriptors, and more are refused" {
	gen_trace 4K >t.bin
	replays=()
	for i in $(seq 768); do
		ln t.bin "$i.bin"
		replays+=(--replay "$i.bin")
	done
	prlimit --nofile=1024:4096 preen record "${replays[@]}" -o out 2>log
	assert_equal "$(cat out/*.raw | wc -c)" $((768 * 4096))
	run -2 preen record "${replays[@]}" --replay t.bin -o more
	assert_contains "$output" "at most 768 streams"
	run -1 prlimit --nofile=1024:1024 preen record "${replays[@]}" -o few
	assert_contains "$output" "hard limit"
	[[ ! -e few ]]
}

@test "no symbolic link is followed to create a file" {
	need_root
	gen_trace 64K >t.bin
	mkdir out target
	ln -s ../target/file out/t.raw
	run -1 preen record --replay t.bin -o out
	ln -s target planted
	chown -h 65534 planted
	run -1 preen record --replay t.bin -o planted
	assert_contains "$output" "symbolic link"
	run -1 preen record --replay t.bin -o planted/below
	assert_equal "$(ls -A target)" ""
}

@test "under sudo the capture belongs to the user who asked" {
	need_root
	gen_trace 64K >t.bin
	SUDO_UID=1234 SUDO_GID=2345 preen record --replay t.bin -o new/out 2>log
	SUDO_UID=1234 SUDO_GID=2345 preen record --replay t.bin 2>log
	assert_equal "$(find new capture-* -printf '%U:%G\n' | sort -u)" 1234:2345
	assert_equal "$(stat -c %u .)" 0
}
