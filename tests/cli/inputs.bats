#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The opener, through `preen info`.
# shellcheck disable=SC2154 # bats sets stderr
load helpers
load expected
load live

# What counters_of gives for t at 2.6 GHz, from tests/cases/sanitizer/cases.tsv.
T_COUNTERS='[30000,98000,1187,2316,162]'

# A capture `run' with one stream, t, that has every kind of fault.
make_capture() {
	install -m 644 "$CASES/sanitizer/mix-dense.raw" t.bin
	preen clean -o run "$@" t.bin >/dev/null 2>&1
}

edit_manifest() {
	jq "$1" run/manifest.json >edited
	mv edited run/manifest.json
}

counters_of() {
	preen info --json "$@" | jq -c '.streams[0] | [.records, .lost, .holes, .non_monotonic, .implausible]'
}

type_of() {
	preen info --json "$@" | jq -r '[.type, .byte_order // empty] | join(" ")'
}

@test "every case is an overhead trace in its own byte order" {
	run -0 --separate-stderr type_of "$CASES"/sanitizer/*.{raw,clean} "$CASES"/input/*.raw
	assert_equal "$(grep -vc 'overheads little' <<<"$output")" 1
	assert_equal "$(type_of "$CASES/input/big-endian.raw")" "overheads big"
}

@test "every real file is what it is, also under another name and cut to one record" {
	need_shared
	assert_equal "$(type_of "$SHARED"/real/sched/*/*.bin | sort -u)" "sched little"
	for file in "$SHARED"/real/sched/*/*.bin; do
		[[ -s $file ]] || continue
		for size in 24 48 96 1000000; do
			head -c "$size" "$file" >"$(mktemp xXXXXXX)"
		done
	done
	assert_equal "$(type_of x* | sort -u)" "sched little"
	assert_equal "$(type_of "$SHARED"/real/alog/* | sort -u)" alog
}

@test "a refusal says what the data looks like" {
	gen_trace 64K >t.bin
	echo notes | gzip >notes.gz
	tar cf notes.tar notes.gz
	head -c 4096 /dev/zero >zeros
	printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n' >lfs.bin
	cp "$CASES/input/not-a-trace.txt" text.float32
	mkdir empty
	preen clean -o run t.bin
	while read -r file what; do
		run -1 preen info "$file"
		assert_contains "$output" "$file: "
		assert_contains "$output" "$what"
	done <<-EOF
		$CASES/input/not-a-trace.txt looks like text
		text.float32 looks like text
		notes.gz looks like text
		notes.tar nor any trace file
		zeros nothing but zeros
		/dev/zero nothing but zeros
		lfs.bin Git LFS
		$PREEN an ELF program
		run/manifest.json name its directory
		empty nor any trace file
		missing No such file
	EOF
}

@test "an ambiguous file is refused until its name or --input-format settles it" {
	# Three overhead records, and also two switches.
	printf '\x05\0\0\0\0\0\0\0\x04\0\0\0\0\x64\x01\0\x06\0\0\0\0\0\0\0' >x.bin
	printf '\x05\0\0\0\0\x65\x01\0\x07\0\0\0\0\x64\x01\0\x06\0\0\0\0\x64\x01\0' >>x.bin
	run -1 preen info x.bin
	assert_contains "$output" "--input-format"
	assert_equal "$(type_of --input-format sched x.bin)" "sched little"
	assert_equal "$(type_of --input-format Overheads-BE x.bin)" "overheads big"
	cp x.bin st-0.bin
	assert_equal "$(type_of st-0.bin)" "sched little"
	assert_equal "$(type_of --input-format overheads "$CASES/input/big-endian.raw")" "overheads big"
	run -2 preen info --input-format ftrace x.bin
}

@test "a damaged start does not decide the byte order, with or without --input-format" {
	for damage in zeros noise; do
		for order in little big; do
			options=()
			[[ $order == little ]] || options=(--foreign)
			perl -e 'srand 1; print map { chr($ARGV[0] eq "noise" ? rand 256 : 0) } 1 .. 65536' \
				"$damage" >x.bin
			gen_trace "${options[@]}" 1M >>x.bin
			assert_equal "$(type_of x.bin)" "overheads $order"
			assert_equal "$(type_of --input-format overheads x.bin)" "overheads $order"
		done
	done
}

@test "an empty file has no records, and a partial last record is reported" {
	: >empty.bin
	run -0 --separate-stderr counters_of empty.bin
	assert_equal "$output $stderr" "[0,0,0,0,0] preen: empty.bin: is empty"
	run -0 --separate-stderr counters_of "$CASES/sanitizer/partial-tail.raw"
	assert_contains "$output" "[4,"
	assert_contains "$stderr" "partial-tail.raw: the last record is partial (7 of 16 bytes)"
}

@test "pipes, standard input, odd names and read-only files read alike" {
	gen_trace --foreign --holes 0.01 1M >t.bin
	gen_trace --holes 0.01 1M >native.bin
	expected=$(model_clean 0 native.bin /dev/null | jq -c '[.[0, 1, 2, 4, 6]]')
	assert_equal "$(counters_of t.bin)" "$expected"
	cp t.bin $'my \033trace\xff.bin'
	chmod 444 my*
	mkfifo fifo
	cat t.bin >fifo &
	assert_equal "$(counters_of fifo)" "$expected"
	assert_equal "$(counters_of my*)" "$expected"
	assert_equal "$(counters_of - <t.bin)" "$expected"
	assert_equal "$(gzip <t.bin | zcat | counters_of -)" "$expected"
	assert_contains "$({ dd bs=16 count=1 status=none >/dev/null && counters_of -; } <t.bin)" "[65535,"
	refute_contains "$(preen info my*)" $'\033'
	TMPDIR=missing run -1 preen info <(cat t.bin)
	assert_contains "$output" TMPDIR
}

@test "sample files are counted" {
	perl -e 'print pack("f*", 1000..1099)' >s.bin
	assert_json "$(preen info --json s.bin)" '.type == "float32" and .samples == 100'
	perl -e 'print scalar reverse pack("f*", 1000..1099)' >s.float32
	run -1 preen info s.float32
	assert_contains "$output" "other byte order"
}

@test "a clock rate is a finite positive number with a unit" {
	: >t.bin
	for rate in 2.6 2600 0GHz -1GHz nanGHz infGHz 2,6GHz 1e999Hz 2600GHz 2.6Hz GHz ''; do
		run -2 preen info --clock-rate "$rate" t.bin
	done
	for rate in 2.6GHz '2600 mhz' 2.6e9Hz; do
		assert_json "$(preen info --json --clock-rate "$rate" t.bin)" '.clock.hz == 2600000000'
	done
	assert_json "$(preen info --json --clock-rate 24MHz t.bin)" .clock.ties_in_order
}

@test "a manifest's rate stands, and a missing one can be given" {
	make_capture
	assert_json "$(preen info --json run)" '.clock.hz == null and .streams[0].implausible == 0'
	assert_equal "$(counters_of --clock-rate 2.6GHz run/t.raw)" "$T_COUNTERS"
	assert_equal "$(counters_of --clock-rate 2.6GHz run)" "$T_COUNTERS"
	preen clean --clock-rate 2.6GHz run
	run -0 --separate-stderr counters_of --clock-rate 1GHz run
	assert_equal "$output" "$T_COUNTERS"
	assert_contains "$stderr" "keeps the clock rate in its manifest"
}

@test "a capture's files use the manifest beside them" {
	make_capture --clock-rate 2.6GHz
	ln -s run/t.raw link
	for file in run run/t.raw run/t.clean link; do
		assert_equal "$(counters_of "$file")" "$T_COUNTERS"
	done
	mv run/manifest.json run/x_n=1.json
	sed -i 's/"name": "t"/"name": "x_n=1_cpu=0"/' run/x_n=1.json
	mv run/t.raw run/x_n=1_cpu=0.bin
	assert_json "$(preen info --json run/*.bin)" '.clock.hz == 2.6e9'
}

@test "a .clean file is never cleaned again" {
	cp "$CASES/sanitizer/not-idempotent.clean" x.clean
	cp x.clean x.bin
	preen clean -o again x.bin
	run -1 cmp -s x.bin again/x.clean
	assert_equal "$(preen dump --clean x.clean)" "$(preen dump x.bin)"
	assert_equal "$(counters_of x.clean)" "[6,null,null,null,null]"
}

@test "an incomplete capture shows as such, with the counters of its files" {
	make_capture --clock-rate 2.6GHz
	edit_manifest '.complete = false | .streams[0] += {cleaned: false, records: 0, lost: 0}'
	truncate -s 1600 run/t.clean
	run -0 preen info run
	assert_contains "${lines[0]}" incomplete
	assert_equal "$(counters_of run)" "$T_COUNTERS"
	run -1 preen info run/t.clean
	assert_contains "$output" "never finished"
}

@test "a copy that was cut short is noticed, and a stale clean file is not used" {
	make_capture --clock-rate 2.6GHz
	assert_equal "$(preen dump --clean run | grep -c MARKED)" \
		"$(fields_of "$CASES/sanitizer/mix-dense.clean" | awk -F , '$4 == 255' | wc -l)"
	expected=$(preen dump --clean run | cksum)
	truncate -s 1600 run/t.clean
	assert_equal "$(preen dump --clean run | cksum)" "$expected"
	rm run/t.clean
	assert_equal "$(preen dump --clean run | cksum)" "$expected"
	truncate -s 1600 run/t.raw
	run -0 --separate-stderr preen info --json run
	assert_json "$output" '(.complete | not) and .streams[0].records == 100'
	assert_contains "$stderr" "run/t.raw: has 100 records, but its manifest says 30000"
	rm run/t.raw
	run -1 preen info run
}

@test "a damaged or newer manifest is an error, and the raw files stay usable" {
	make_capture
	cp run/manifest.json good
	while IFS=';' read -r edit message; do
		jq "$edit" good >run/manifest.json
		run -1 preen info run
		assert_contains "$output" "run/manifest.json"
		assert_contains "$output" "$message"
		assert_contains "$(counters_of run/t.raw)" "[30000,"
	done <<-'EOF'
		{format: 2};needs a newer preen
		del(.format);"format"
		[.];damaged
		.clock.hz = -1;"hz"
		.clock.hz = "2.6GHz";"hz"
		.clock.bits = 64;"bits"
		.streams[0].lost = -1;"lost"
		.streams[0].kind = "gpu";unknown kind
		.streams += .streams;two streams
		.events[1].id = 11;clashes
	EOF
	head -c 500 good >run/manifest.json
	run -1 preen info run
	assert_contains "$output" "damaged: line "
}

@test "keys of later releases are kept and shown" {
	make_capture
	edit_manifest '.operator = "A\u001b[0m" | .streams[0].colour = 1 | .clock.drift = 2'
	preen clean run
	assert_contains "$(preen info run)" 'A\x1b[0m'
}

@test "a stream cannot lie outside its directory" {
	make_capture
	cp t.bin t.raw
	mv run/t.raw kept
	ln -s ../t.raw run/t.raw
	run -1 preen clean run
	assert_contains "$output" "symbolic link"
	for name in ../t "$PWD/t" '' 'a\nb'; do
		edit_manifest ".streams[0].name = \"$name\""
		run -1 preen clean run
		assert_contains "$output" "not a plain file name"
	done
	[[ ! -e t.clean ]]
}

@test "records that would count twice are refused" {
	make_capture
	preen clean t.bin
	for pair in 'run/t.raw run/t.clean' 'run run/t.raw' 't.clean t.bin' 't.bin ./t.bin' 'run run/'; do
		read -ra inputs <<<"$pair"
		run -1 preen stats "${inputs[@]}"
		assert_contains "$output" "count twice"
		preen info "${inputs[@]}"
	done
	preen stats t.bin run/t.raw
}

@test "more files than the soft descriptor limit, with one base name" {
	mkdir -p {1..100}
	gen_trace 160 | tee {1..100}/t.bin >/dev/null
	ulimit -Sn 32
	run -0 preen info --format csv ./*/t.bin
	assert_equal "${#lines[@]}" 101
	assert_contains "${lines[1]}" "./1/t.bin,t,cpu,10,"
}

@test "a file that becomes shorter while it is read is an error that names it" {
	local size

	mkfifo pipe
	# By whole pages, and within the last one.
	for size in 1M $((8 * 1024 * 1024 - 160)); do
		gen_trace 8M >a.bin
		{ head -c 1 && truncate -s "$size" a.bin && cat; } <pipe >/dev/null &
		run -1 sh -c 'preen dump a.bin >pipe'
		assert_contains "$output" "a.bin: became shorter"
		wait $!
	done
}
