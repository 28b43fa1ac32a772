#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Compressed files, and archives of captures and of bare files.
load helpers
load samples

setup() {
	enter_scratch
	mkdir tmp
	export TMPDIR=$PWD/tmp
}

teardown() {
	assert_equal "$(ls -A "$TMPDIR")" ""
}

# tar_of NAME:TYPE[:SIZE]...: a tar file with these headers, and no data.
tar_of() {
	perl -e 'for (@ARGV) {
		my ($name, $type, $size) = split /:/;
		my $header = pack "a100 a8 a8 a8 a12 a12 A8 a1 a100 a6 a2 x247", $name, "0000644", "0000000",
			"0000000", sprintf("%012o", $size // 0), "00000000000", "", $type,
			$type =~ /[12]/ ? "other.bin" : "", "ustar", "00";
		substr($header, 148, 7) = sprintf "%06o\0", unpack "%32C*", $header;
		print $header } print "\0" x 1024' "$@"
}

@test "a compressed file reads as it does unpacked, through every command" {
	cp "$CASES/misread/packed.bin.gz" .
	assert_equal "$(columns overhead,samples packed.bin.gz)" "SCHED 50; CXS 50"
	assert_equal "$(columns samples - <packed.bin.gz)" "50; 50"
	assert_equal "$(columns samples <(cat packed.bin.gz))" "50; 50"
	mkdir plain
	zcat packed.bin.gz >plain/packed.bin
	for command in dump "export --to perfetto -o -" "plot -o p.svg" "export --to float32 -o out" \
		"sql -q select(sum(ts))from(samples)"; do
		# shellcheck disable=SC2086 # several words
		cmp <(preen $command packed.bin.gz) <(cd plain && preen $command packed.bin)
	done
	cmp p.svg plain/p.svg
	diff -r out plain/out
	preen report -o report.html packed.bin.gz
	run -1 grep -F "$TMPDIR" report.html
}

@test "traces that are packed in pieces, cut at random places, give the same records" {
	RANDOM=14
	for seed in 1 2; do
		gen_trace --seed $seed --cpus $seed $((16 * (100 + RANDOM % 20000))) >trace.bin
		preen dump trace.bin >expected
		for packer in gzip xz zstd bzip2; do
			cut=$((1 + RANDOM * 8 % $(stat -c %s trace.bin)))
			head -c $cut trace.bin | $packer -1 >packed
			tail -c +$((cut + 1)) trace.bin | $packer -1 >>packed
			preen dump packed | cmp - expected

			$packer -1 <trace.bin >packed
			truncate -s -$((20 + RANDOM % 200)) packed
			run -1 preen stats packed
			assert_contains "$output" "packed: cannot be unpacked"
		done
	done
}

@test "a changed byte in a packed file is an error, and never another number" {
	gen_trace 64K >trace.bin
	for packer in "gzip -1 <" "xz -1 <" "zstd -q <" "bzip2 <" "tar czf -" "zip -q -"; do
		for place in 9000 9500 10000; do
			bash -c "$packer trace.bin" |
				perl -0777 -pe "substr(\$_, $place, 1) ^= chr 1" >packed
			run -1 preen stats packed
			assert_contains "$output" "cannot be unpacked"
		done
	done
}

@test "a packed capture is the capture" {
	cp -r "$CASES/litmus/gsn-edf" run
	chmod -R u+w run
	tar czf run.tar.gz run
	tar cf flat.tar -C run .
	tar --zstd -cf run.tzst ./run
	zip -qr run.zip run
	for archive in run.tar.gz flat.tar run.tzst run.zip; do
		for command in stats jobs "clean --check" "export --to perfetto -o -"; do
			# shellcheck disable=SC2086 # several words
			cmp <(preen $command $archive) <(preen $command run)
		done
	done
	run -0 preen info run.zip
	assert_contains "$output" "run.zip/run: a capture, complete"
	run -1 preen stats run.zip ./run.zip
	assert_contains "$output" "would count twice"
}

@test "names inside an archive keep their keys, and are shown with the archive's" {
	mkdir -p exp/n={4,8} exp/é
	overheads 100:10 101:20 >"exp/n=4/overheads_scheduler=A_cpu=0.bin"
	overheads 100:10 101:50 | gzip >"exp/n=8/overheads_scheduler=B_cpu=0.bin.gz"
	cp "exp/n=4/overheads_scheduler=A_cpu=0."{bin,clean}
	printf abc >>"exp/n=4/overheads_scheduler=A_cpu=0.bin"
	echo notes >exp/é/README
	tar cJf host=x.tar.xz exp
	LC_ALL=C.UTF-8 zip -qr host=x.zip exp
	for archive in host=x.tar.xz host=x.zip; do
		assert_equal "$(columns host,n,scheduler,samples,max --by host,n,scheduler $archive)" \
			"x 4 A 1 10; x 8 B 1 40"
		assert_contains "$(<stats.err)" "$archive/exp/n=4/overheads_scheduler=A_cpu=0.bin: the last"
		assert_equal "$(columns input --by input $archive)" \
			"$archive/exp/n=4/overheads_scheduler=A; $archive/exp/n=8/overheads_scheduler=B"
	done
}

@test "names that lead outside, links and devices are refused" {
	while read -r entry message; do
		tar_of "$entry" >bad.tar
		run -1 preen stats bad.tar
		assert_contains "$output" "$message"
	done <<-END
		../x.bin:0 leads outside
		a/../../x.bin:0 leads outside
		$PWD/x.bin:0 leads outside
		x.bin:1 bad.tar/x.bin: is a link
		x.bin:2 bad.tar/x.bin: is a link
		x.bin:3 is a device
		x.bin:6 is a device or a pipe
	END
	[[ ! -e x.bin && ! -e ../x.bin ]]
	tar_of x.bin:0 ./x.bin:0 >twice.tar
	run -1 preen stats twice.tar
	assert_contains "$output" "in its archive twice"
}

@test "what unpacks past a limit is refused before it fills the disk" {
	cat "$CASES/misread/runs-appended.bin" <(head -c 256M /dev/zero) | zstd -1 >zeros.zst
	tar cf nested.tar zeros.zst
	tar_of x.bin:0:$((60 << 30)) >huge.tar
	for file in zeros.zst nested.tar huge.tar; do
		run -1 bash -c "ulimit -f $((65 << 10)) && preen stats $file"
		assert_contains "$output" "$file: unpacks to more than the limit of 64 MiB and 200 times"
	done
}

@test "nothing is left in TMPDIR after a kill" {
	gen_trace 4M | gzip -1 >trace.bin.gz
	mkfifo out
	preen dump trace.bin.gz >out &
	{
		read -r _
		assert_contains "$(ls -l /proc/$!/fd)" "$TMPDIR"
		kill -KILL $!
	} <out
	wait $! || assert_equal $? 137
}

@test "clean and ftsort never change a packed file, and say what to do" {
	gen_trace --cpus 2 --outliers 0.01 64K >trace.bin
	gzip -k trace.bin
	preen clean trace.bin
	tar cf run.tar -C "$CASES/litmus" gsn-edf
	cksum trace.bin.gz run.tar >sums
	for file in trace.bin.gz run.tar; do
		run -1 preen clean $file
		assert_contains "$output" "is packed, and so has no place beside it; give -o DIR or --check"
	done
	run -1 ftsort trace.bin.gz
	assert_contains "$output" "is packed, and cannot be changed in place"
	run -0 ftsort -s trace.bin.gz
	assert_contains "$output" "Total           :       4096"
	preen clean -o out trace.bin.gz
	cmp out/trace.raw trace.bin
	cmp out/trace.clean trace.clean
	preen clean -o copy run.tar
	cmp copy/cpu1.clean "$CASES/litmus/gsn-edf/cpu1.clean"
	cksum trace.bin.gz run.tar | cmp - sums
}
