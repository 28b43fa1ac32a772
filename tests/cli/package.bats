#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The Debian packages are unpacked here, never installed.
load helpers

setup_file() {
	export DEBS=$BATS_FILE_TMPDIR/deb
	DEB_BUILD_OPTIONS="noopt terse" project_make deb BUILD="$BATS_FILE_TMPDIR"
}

dkms_builds_for() {
	local kernel version places

	kernel=$("$ROOT/tests/vm/kernel" "$1") || skip "apt has no Linux $1"
	version=$(dpkg-deb --field "$DEBS"/preen-dkms_*.deb Version)
	dpkg-deb -x "$DEBS"/preen-dkms_*.deb .
	mkdir state modules
	places=(--sourcetree "$PWD/usr/src" --dkmstree "$PWD/state" --installtree "$PWD/modules")
	dkms build "preen/$version" -k "${kernel##*/}" --kernelsourcedir "$kernel/build" \
		"${places[@]}" || { cat state/preen/*/build/make.log && false; }
	run -0 modinfo --field vermagic state/preen/*/*/*/module/preen.ko*
	assert_contains "$output" "${kernel##*/} "
}

@test "lintian finds nothing in the packages" {
	lintian --allow-root --fail-on error,warning "$DEBS"/*.changes
}

@test "the packaged program has every part, and its drop-in names" {
	dpkg-deb -x "$DEBS"/preen_*.deb .
	diff <(preen --help) <(usr/bin/preen --help)
	diff <(ldd "$PREEN" | cut -d ' ' -f 1) <(ldd usr/bin/preen | cut -d ' ' -f 1)
	cp "$CASES/sanitizer/spike.raw" trace.bin
	usr/bin/ftsort trace.bin
	cmp trace.bin "$CASES/sanitizer/spike.clean"
}

@test "DKMS builds the module for Linux 6.1" {
	dkms_builds_for 6.1
}

@test "DKMS builds the module for Linux 6.12" {
	dkms_builds_for 6.12
}
