#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Building with libraries missing, installing, and completion.
load helpers

drop_ins=(ftcat ftsort ft-trace-overheads st-trace-schedule st_trace ftdump ft2csv ft-sort-traces
	ft-extract-samples ft-combine-samples ft-count-samples ft-select-samples ft-shuffle-truncate
	ft-compute-stats st-dump st_show st-job-stats st_job_stats st-draw)

@test "without the optional libraries, make builds the rest and says what it left out" {
	local header part

	mkdir -p old/bpf
	for header in liburing.h bpf/libbpf.h gelf.h libelf.h sqlite3.h trace-cmd.h archive.h; do
		echo '#error not on this machine' >"old/$header"
	done
	run -0 project_make BUILD="$PWD/build" CPPFLAGS="-I$PWD/old" CFLAGS=-O0
	for part in liburing libbpf libelf SQLite libtracecmd libarchive; do
		grep "^Left out: .*$part" <<<"$output"
	done
	run -0 readelf --dynamic build/preen
	run -1 grep -E 'uring|bpf|libelf|sqlite|libarchive' <<<"$output"

	gen_trace 64K >trace.bin
	build/preen record --replay trace.bin -o run
	cmp trace.bin run/trace.raw
	run -0 build/preen stats run
	assert_contains "$output" CXS

	run -1 build/preen jobs "$CASES/trace-cmd/trace.dat"
	assert_contains "$output" "this build has no libtracecmd"
	run -2 build/preen sql run -q 'select 1'
	assert_contains "$output" "this build"
	run -1 build/preen record --source bpf -d 1s
	assert_contains "$output" "this build"
	run -1 build/preen record --io uring --replay trace.bin
	assert_contains "$output" "this build"
	run -1 build/preen list --elf build/preen
	assert_contains "$output" "this build"
}

@test "install gives every name with a man page, and uninstall leaves no file" {
	local prefix="a root/opt/preen" name

	project_make install DESTDIR="$PWD/a root" PREFIX=/opt/preen
	for name in preen "${drop_ins[@]}"; do
		run -0 "$prefix/bin/$name" --help
		assert_contains "$output" "Usage: $name"
		[ -s "$prefix/share/man/man1/$name.1" ]
	done
	[ -s "$prefix/share/bash-completion/completions/preen" ]
	project_make uninstall DESTDIR="$PWD/a root" PREFIX=/opt/preen
	assert_equal "$(find "a root" ! -type d)" ""
}

@test "install and uninstall leave the original tools alone" {
	mkdir bin
	for name in "${drop_ins[@]}"; do
		echo original >"bin/$name"
	done
	run -0 project_make install PREFIX="$PWD"
	for name in "${drop_ins[@]}"; do
		assert_contains "$output" "Kept $PWD/bin/$name,"
	done
	project_make uninstall PREFIX="$PWD"
	assert_equal "$(cat bin/* | uniq -c | xargs)" "${#drop_ins[@]} original"
}

@test "the program, the changelog and the package name one version" {
	local version

	version=$(dpkg-parsechangelog -l "$ROOT/debian/changelog" -S Version)
	assert_equal "$(preen --version)" "preen $version"
	assert_equal "$(grep -m 1 '^## ' "$ROOT/CHANGELOG.md")" "## $version"
}

# Completes the last word. Bash makes a word of an "=".
completions() {
	# shellcheck source=../../completion/preen.bash
	source "$ROOT/completion/preen.bash"
	COMP_WORDS=(preen "$@")
	COMP_CWORD=$#
	# compgen fails when no word fits, which is no fault.
	trap - ERR
	_preen preen "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options and their values" {
	assert_equal "$(completions re)" "record report"
	assert_equal "$(completions record --keep)" --keep-last
	assert_equal "$(completions record --outp)" --output
	assert_equal "$(completions record --io '')" "auto uring read"
	assert_equal "$(completions record --io =)" "auto uring read"
	assert_equal "$(completions record --source = b)" bpf
}

@test "bash is left to complete file names and a traced command" {
	assert_equal "$(completions stats --jso)" --json
	assert_equal "$(completions stats ru)" ""
	assert_equal "$(completions record -o '')" ""
	assert_equal "$(completions record -- ls --he)" ""
}
