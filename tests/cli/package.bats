#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The Debian packages are unpacked here, never installed.
load helpers

setup_file() {
	export DEBS=$BATS_FILE_TMPDIR/deb
	DEB_BUILD_OPTIONS="noopt terse" project_make deb BUILD="$BATS_FILE_TMPDIR"
}

dkms_here() {
	dkms "$@" --sourcetree "$PWD/usr/src" --dkmstree "$PWD/state" --installtree "$PWD/modules"
}

# dkms_build RELEASE HEADERS
dkms_build() {
	dpkg-deb -x "$DEBS"/preen-dkms_*.deb .
	mkdir -p state modules
	dkms_here build "preen/$(dpkg-deb --field "$DEBS"/preen-dkms_*.deb Version)" -k "$1" \
		--kernelsourcedir "$2"
}

dkms_builds_for() {
	local kernel

	kernel=$("$ROOT/tests/vm/kernel" "$1") || skip "apt has no Linux $1"
	dkms_build "${kernel##*/}" "$kernel/build" || { cat state/preen/*/build/make.log && false; }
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
	assert_equal "$(find usr/bin -lname preen -printf '%f\n' | sort)" \
		"$(find "$BUILD_DIR" -maxdepth 1 -lname preen -printf '%f\n' | sort)"
	for name in usr/bin/*; do
		[[ -s usr/share/man/man1/${name##*/}.1.gz ]]
	done
}

@test "DKMS builds the module for Linux 6.1" {
	dkms_builds_for 6.1
}

@test "DKMS builds the module for Linux 6.12" {
	dkms_builds_for 6.12
}

# DKMS exits 77 for a kernel that it skips, and 10 for a build that failed.
@test "DKMS skips the kernels that the module is not for, and tries the others" {
	mkdir -p headers/include
	echo CONFIG_TRACEPOINTS=y >headers/.config
	for release in 4.19.0-27-amd64 5.4.0-216-generic 5.9.1 7.4.0 7.10.1 7.30.0 8.0.0; do
		run -77 dkms_build $release "$PWD/headers"
	done
	for release in 5.10.0-32-amd64 5.15.0-1-generic 6.19.1 7.3-amd64 7.3.8+deb13-amd64; do
		run -10 dkms_build $release "$PWD/headers"
	done
	# This is what a kernel's package runs as it is installed.
	run -0 dkms_here autoinstall -k 7.4.0 --kernelsourcedir "$PWD/headers"
	run -11 dkms_here autoinstall -k 7.3.0 --kernelsourcedir "$PWD/headers"
	echo CONFIG_CFI_CLANG=y >>headers/.config
	run -77 dkms_build 6.12.0 "$PWD/headers"
}
