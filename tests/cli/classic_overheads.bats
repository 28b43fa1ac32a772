#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# ftdump, ft2csv and ft-extract-samples.
load helpers
load samples

# The overhead files of the LITMUS^RT captures, of which ../shared has more.
captured() {
	find "$CASES/litmus" "$SHARED"/cases/litmus/pfair -name '[cm][ps][ug]?.raw' 2>/dev/null || true
}

# from_first_end ID FILE: the original skips all before that, so only from there can the two agree.
from_first_end() {
	perl -e '$id = shift; $/ = \16; while (<>) { print if $on ||= vec($_, 13, 8) == $id + 1 }' "$@"
}

# alike COMMAND...: both print the same on standard output, and leave the rest in ours and theirs.
alike() {
	"$@" >our.out 2>ours
	"$FT_TOOLS/$1" "${@:2}" >their.out 2>theirs
	cmp our.out their.out || fail "they differ for: $*"
}

counters() {
	ft2csv "$@" 2>&1 >/dev/null | awk -F ' *: *' '$2 && $1 != "Total" { printf "%s=%s ", $1, $2 }'
}

@test "ftdump and ft2csv -l print what the originals do" {
	need_reference
	gen_trace --cpus 4 --locks 300K >mixed.bin
	ftsort mixed.bin
	for id in {1..255}; do
		records+=("100:$id" "101:$id" "$id:$id:$id:$id:$id")
	done
	overheads "${records[@]}" gap 100:999 >every-id.bin
	: >empty.bin
	for file in $(captured) ./*.bin "$CASES"/litmus/*/*.clean "$CASES"/sanitizer/seq-wrap-32.raw; do
		alike ftdump "$file"
		alike ft2csv -l "$file"
	done
}

@test "ft2csv prints what the original does, with every option, for LITMUS^RT's captures" {
	local -A ids=([SCHED]=100 [CXS]=104 [RELEASE]=106 [QUANTUM_BOUNDARY]=112 [SEND_RESCHED]=190
		[UNLOCK]=40 [RELEASE_LATENCY]=207)
	local samples=0

	need_reference
	for file in $(captured); do
		for event in "${!ids[@]}"; do
			from_first_end "${ids[$event]}" "$file" >trace.bin
			(($(stat -c %s trace.bin) > 100)) || continue
			# One shell runs them all, since bats makes each command slow.
			for side in "our:$BUILD_DIR" "their:$FT_TOOLS"; do
				# shellcheck disable=SC2016 # that shell expands it
				sh -ec 'for options in "" -i "-p -s 2" -b -r "-a 0" "-o 0" -p -e "-b -x"; do
					echo "$options"; "$0/ft2csv" $options $1 trace.bin 2>$2s
				done' "${side#*:}" "$event" "${side%%:*}" >"${side%%:*}.out"
			done
			cmp our.out their.out || fail "they differ for $event in $file"
			# Without -x, the original leaves some STARTs uncounted.
			assert_equal "$(cat ours)" "$(grep ' : ' theirs)"
			samples=$((samples + $(wc -l <our.out)))
		done
	done
	((samples > 50000))
}

@test "ft2csv keeps the original's order where CPUs are interleaved" {
	need_reference
	gen_trace --cpus 8 2M >whole.bin
	for event in 100 104; do
		from_first_end $event whole.bin >trace.bin
		alike ft2csv -b -x -i $event trace.bin
		(($(wc -l <our.out) > 5000))
	done
}

@test "ft2csv's options choose the pairs, and every START is counted" {
	overheads 104:10 105:15 104:20:1 105:27:1 104:30:0:7:0 105:39:0:7:0 104:40 105:51:0:7:5 \
		104:60 110:61 105:73 104:80 gap 105:95 104:100 >t.bin
	assert_equal "$(ft2csv CXS t.bin)" $'10, 15, 5\n20, 27, 7\n60, 73, 13'
	assert_equal "$(counters CXS t.bin)" 'Complete=3 Incomplete=2 Non RT=1 Interleaved=1 Interrupted=1 '
	for case in '-b:5 7 9 13' '-x:5 7 11 13' '-i:5 7' '-a1:5 13' '-o1:7' '-p:5 7 9' '-ps1:5 7 9 13'; do
		assert_equal "$case $(ft2csv "${case%:*}" 104 t.bin | cut -d ' ' -f 3 | xargs)" "$case ${case#*:}"
	done
	cmp <(ft2csv -r CXS_START t.bin) <(floats 5 7 13)
	assert_equal "$(counters -o 1 CXS t.bin)" 'Avoided=6 Complete=1 '
	run -0 ft2csv SCHED t.bin
	assert_equal "$output" 'Event SCHED not present.'
}

@test "ft2csv -i sees a record inside a pair that spans two blocks" {
	mapfile -t others < <(seq -f '110:%.0f:1' 100 9000)
	overheads 104:10 110:11 "${others[@]}" 105:9999 104:10000 "${others[@]}" 105:10007 >t.bin
	assert_equal "$(ft2csv -i CXS t.bin)" '10000, 10007, 7'
}

@test "ft2csv prints times of any length, and locks in the order of their STARTs" {
	for time in 5 99999990 100000010 1000000000007 281474976710600; do
		overheads "104:$time" "105:$((time + 15))" >t.bin
		assert_equal "$(ft2csv CXS t.bin)" "$time, $((time + 15)), 15"
	done
	overheads 30:10 38:12 30:20:0:8 31:25:0:8 39:30 31:31 >t.bin
	assert_equal "$(ft2csv LOCK t.bin)" $'10, 31, 3\n20, 25, 5'
}

@test "ft2csv has none of the original's faults, and does not clean" {
	assert_equal "$(ft2csv SCHED "$CASES/input/first-pair.raw" | cut -d ' ' -f 3 | xargs)" '10 15'
	overheads 100:10 255:11 101:20 100:30 101:34 >marked.bin
	assert_equal "$(ft2csv SCHED marked.bin)" '30, 34, 4'
	overheads 30:10 100:20 101:25 102:70 103:80 31:83 >lock.bin
	assert_equal "$(ft2csv LOCK lock.bin)" '10, 83, 13'
	assert_equal "$(ft2csv -e LOCK lock.bin)" '10, 83, 73'
	overheads 100:10 101:20 100:30 101:9000000 100:50 101:60 100:70 101:80 >spike.bin
	assert_contains "$(ft2csv SCHED spike.bin)" '30, 9000000, 8999970'
	for event in CXS_END LOCK_SUSPEND 255 210 NOTHING 104x; do
		run -1 ft2csv $event lock.bin
		assert_contains "$output" "'$event'"
	done
}

@test "a fork's pair is read by its id, or by its name in a table" {
	overheads 100:1 101:2 116:10 117:14 100:20 101:22 >fork.bin
	assert_equal "$(ft2csv 116 fork.bin)" '10, 14, 4'
	run -0 ft-extract-samples fork.bin
	assert_contains "$output" 'fork.bin: id 116 is no known event'
	assert_equal "$(echo ./*.float32)" ./fork_overhead=SCHED.float32
	echo 'MY_PART 116 pair' >fork.events
	ft-extract-samples --event-table fork.events fork.bin
	cmp fork_overhead=MY-PART.float32 <(floats 4)
}

@test "ft-extract-samples writes the original's files and log, and the same again" {
	need_reference
	mkdir our their
	# These ENDs open nothing, and keep the original from skipping a first pair.
	overheads 101:1 103:1 105:1 107:1 191:1 >ends
	for stream in cpu0 cpu1 msg0 msg1; do
		cat ends "$CASES/litmus/gsn-edf/$stream.raw" >"a $stream.bin"
		cp "a $stream.bin" "x_$stream.bin"
	done
	(cd their && PATH=$FT_TOOLS:$PATH ft-extract-samples ../x_*.bin >log)
	for _ in 1 2; do
		(cd our && ft-extract-samples ../x_*.bin >log)
		diff -r our their
	done
	ft-extract-samples a*.bin
	cmp 'a cpu0_overhead=CXS.float32' their/x_cpu0_overhead=CXS.float32
	[[ -s their/x_cpu0_overhead=CXS.float32 ]]
}

@test "a packed trace lends its plain name, and ft2csv takes no directory of several" {
	overheads 104:10 105:15 104:20 105:27 | gzip >t.bin.gz
	ft-extract-samples t.bin.gz
	cmp t_overhead=CXS.float32 <(floats 5 7)
	gzip t_overhead=CXS.float32
	ft-combine-samples --std t_*.gz
	cmp combined-t_overhead=CXS.float32 <(floats 5 7)
	mkdir both
	cp "$CASES"/litmus/gsn-edf/cpu0.raw both/x_cpu=0.bin
	cp "$CASES"/litmus/gsn-edf/cpu1.raw both/x_cpu=1.bin
	run -1 ft2csv CXS both
	assert_contains "$output" 'are two traces'
}

@test "a wrapper's label gives the rate, also after sorting, unless the file has other contents" {
	gen_trace --cpus 16 4M >t.bin
	/usr/bin/python3 -c 'import json, os
os.setxattr("t.bin", "user.preen", json.dumps(
    dict(records=os.path.getsize("t.bin") // 16, hz=2.6e9, dropped=-1, loss_possible=True)).encode())' ||
		skip "the file system has no extended attributes"
	inode=$(stat -c %i t.bin)
	ft-sort-traces t.bin
	[[ $(stat -c %i t.bin) != "$inode" ]]
	assert_equal "$(columns unit -e CXS t.bin)" us
	assert_contains "$(cat stats.err)" ' lost'
	gen_trace 64K >t.bin
	assert_equal "$(columns unit -e CXS t.bin)" cycles
}

@test "a 0.1.0 capture's clean file can be named, also where it has unstamped STARTs" {
	cp "$CASES/litmus/psn-edf-fmlp/cpu0.clean" copy.bin
	cmp <(ftdump "$CASES/litmus/psn-edf-fmlp/cpu0.clean") <(ftdump copy.bin)
}

@test "bad input is named, and nothing is written or changed" {
	cp "$CASES/sanitizer/spike.raw" good.bin
	echo precious >good_overhead=SCHED.float32
	cp "$CASES/litmus/gsn-edf/sched0.raw" schedule.bin
	cp "$CASES/input/not-a-trace.txt" text.bin
	for bad in schedule.bin text.bin missing.bin; do
		for command in 'ftdump good.bin' 'ft2csv CXS' 'ft-sort-traces good.bin' \
			'ft-extract-samples good.bin'; do
			# shellcheck disable=SC2086 # words
			run -1 $command $bad
			assert_contains "$output" "${command%% *}: $bad: "
		done
	done
	mkdir other
	cp good.bin other
	run -1 ft-extract-samples good.bin other/good.bin
	assert_contains "$output" 'good.bin and other/good.bin would give files of the same name'
	cmp good.bin "$CASES/sanitizer/spike.raw"
	assert_equal "$(cat ./*.float32)" precious
	for command in ftdump 'ft2csv CXS' 'ft2csv -a x CXS good.bin' 'ft2csv CXS good.bin good.bin'; do
		# shellcheck disable=SC2086 # words
		run -1 $command
	done
}

@test "a full disk is an error" {
	for command in ftdump 'ft2csv CXS'; do
		run -1 sh -c "$command '$CASES/litmus/gsn-edf/cpu0.raw' >/dev/full"
		assert_contains "$output" 'No space left'
	done
}
