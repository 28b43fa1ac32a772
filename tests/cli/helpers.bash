# SPDX-License-Identifier: GPL-2.0-only
# Puts preen, the drop-in names and the test tools first on PATH, and starts each test in an empty
# directory of its own. A file that defines its own setup() calls enter_scratch from it.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export ROOT BUILD_DIR=$ROOT/build CASES=$ROOT/tests/cases SHARED=${ROOT%/*}/shared
export PREEN=$BUILD_DIR/preen PATH=$BUILD_DIR:$BUILD_DIR/tools:$PATH LC_ALL=C
unset SUDO_UID SUDO_GID PREEN_FRACTION

enter_scratch() {
	mkdir "$BATS_TEST_TMPDIR/scratch"
	cd "$BATS_TEST_TMPDIR/scratch" || return
}

setup() {
	enter_scratch
}

need_reference() {
	[[ -n ${FT_TOOLS:-} ]] || skip "FT_TOOLS is not set"
}

need_shared() {
	[[ -d $SHARED ]] || skip "../shared is missing"
}

need_root() {
	((EUID == 0)) || skip "needs root"
}

need_bpf() {
	need_root
	[[ -r /sys/kernel/btf/vmlinux ]] || skip "needs a kernel with BTF"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

assert_equal() {
	[[ $1 == "$2" ]] || fail "     got: $1" "expected: $2"
}

assert_contains() {
	[[ $1 == *"$2"* ]] || fail "    got: $1" "missing: $2"
}

refute_contains() {
	[[ $1 != *"$2"* ]] || fail "     got: $1" "unwanted: $2"
}

# Runs the command until it succeeds, for at most a minute.
wait_until() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*" || return
		sleep 0.02
	done
}

project_make() {
	make -C "$ROOT" --silent --jobs="$(nproc)" "$@"
}
