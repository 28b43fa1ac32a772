# SPDX-License-Identifier: GPL-2.0-only
# Puts preen, the drop-in names and the test tools first on PATH, and starts each test in an empty
# directory of its own. A file that defines its own setup() calls enter_scratch from it.
#
# A command that fails in a pipeline, a $(...) or a <(...) fails the test, as it does elsewhere.
# A test that expects a failure names the status, as in `run -1`.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export ROOT BUILD_DIR=$ROOT/build CASES=$ROOT/tests/cases SHARED=${ROOT%/*}/shared
export PREEN=$BUILD_DIR/preen PATH=$BUILD_DIR:$BUILD_DIR/tools:$PATH LC_ALL=C
unset SUDO_UID SUDO_GID PREEN_FRACTION

set -o pipefail

# note_subshell_failure STATUSES COMMAND: 141 is SIGPIPE, which means only that a reader had enough.
note_subshell_failure() {
	[[ ! $1 =~ ^(0 )*141( 0| 141)*$ ]] || return 0
	echo "status $1 in a subshell, at line ${BASH_LINENO[0]}: $2" \
		>>"$BATS_TEST_TMPDIR/subshell-failures"
}

refute_subshell_failures() {
	[[ ! -e $BATS_TEST_TMPDIR/subshell-failures ]] ||
		fail "$(uniq "$BATS_TEST_TMPDIR/subshell-failures")"
}

# Bash drops the status of a substitution, but runs the ERR trap inside it. The trap leaves a note
# in a file, which is read after the test's own teardown().
watch_subshells() {
	# The trap is a single command, or bats would name the wrong line.
	# shellcheck disable=SC2034 # the trap reads it
	error_handlers=(bats_error_trap note_subshell_failure)
	trap '"${error_handlers[BASH_SUBSHELL > 0]}" "${PIPESTATUS[*]}" "$BASH_COMMAND"' ERR
	eval "own_$(declare -f teardown)"
	# shellcheck disable=SC2317 # bats calls it
	teardown() {
		own_teardown && refute_subshell_failures
	}
}

enter_scratch() {
	watch_subshells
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
