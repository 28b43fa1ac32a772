#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# No check passes when preen crashes or fails.
# shellcheck disable=SC2016 # the text of other tests
load helpers

# Each holds for a preen that prints nothing and succeeds.
checks=(
	'refute_contains "$(preen)" x'
	'assert_equal "$(preen 2>&1)" ""'
	'assert_equal "$(preen | sort)" ""'
	'assert_equal "$(preen; true)" ""'
	'assert_equal "$(preen | yes | head -n 0)" ""'
	'assert_equal "$(cd . && env preen)" ""'
	'assert_equal "$(echo "$(preen)")" ""'
	'assert_equal "$(ask query)" ""'
	'[[ $(preen) != x ]]'
	'(($(preen | wc -l) == 0))'
	'local rows=$(preen)'
	'cat <<<"$(preen)"'
	'diff <(preen) <(preen)'
	'for word in $(preen); do false; done'
	'while read -r; do false; done < <(preen)'
	'preen | cmp - /dev/null'
	'rows() { preen | sort; }; run -0 rows'
	': "$(preen)"; skip'
)

# verdicts SCRIPT: "passed failed" for those checks, with a preen that is this shell script.
verdicts() {
	mkdir -p bin
	printf '#!/bin/sh\n%s\n' "$1" >bin/preen
	chmod +x bin/preen
	{
		echo "load '$ROOT/tests/cli/helpers'; load '$ROOT/tests/cli/sched'"
		echo "PATH='$PWD/bin':\$PATH; teardown() { echo >>'$PWD/teardowns'; }"
		for index in "${!checks[@]}"; do
			printf '@test "%s" {\n%s\n}\n' "$index" "${checks[index]}"
		done
	} >inner.bats
	"$BATS_ROOT/bin/bats" --tap inner.bats >tap 3>&- || (($? == 1))
	awk '/^ok/ { passed++ } /^not ok/ { failed++ } END { print passed + 0, failed + 0 }' tap
}

@test "the checks pass with a preen that succeeds" {
	assert_equal "$(verdicts 'exit 0')" "${#checks[@]} 0"
}

@test "every check fails with a preen that crashes, and the file's own teardown still runs" {
	assert_equal "$(verdicts 'ulimit -c 0; kill -SEGV $$')" "0 ${#checks[@]}"
	assert_contains "$(<tap)" "status 139 in a subshell"
	assert_equal "$(wc -l <teardowns)" "${#checks[@]}"
}

@test "every check fails with a preen that exits with 1" {
	assert_equal "$(verdicts 'exit 1')" "0 ${#checks[@]}"
}

# Bash runs no ERR trap under `!`, in a condition, or left of || and &&, and `run` without a
# status takes any. Prints the lines that would lose a crash so.
blind_lines() {
	perl -ne 'my $preen = qr/(?:preen|ftsort|ftcat|ask|columns|durations) /;
		print "$ARGV: $_" if /^\s*(\w+=[^\s(]* )*run (?!(--\S+ )*-[\d\$"])/ && !/\$ROOT\/tests\/soak/ ||
			/^\s*((if|while|until) )?! $preen/ ||
			/^\s*(if|elif|while|until) .*[\$<]\($preen.*; (then|do)/ ||
			/^\s*+(?!\w+=).*[\$<]\($preen.*(\)"?|\]\]) (\|\||&&)/ ||
			/\($preen[^()]* && / ||
			/^\s*$preen[^|]* (&& |\|\| true)/' "$@"
}

@test "no test calls preen where the shell hides its failure" {
	printf '%s\n' 'run preen a' 'run ! preen a' 'run --separate-stderr preen a' '! preen a' \
		'if [[ $(preen a) ]]; then' '[[ $(preen a) != b ]] || fail' ': "$(preen a && b)"' \
		'preen a && false' 'preen a || true' >blind
	assert_equal "$(blind_lines blind | wc -l)" 9
	cd "$ROOT/tests"
	assert_equal "$(blind_lines ./*/*.bats ./*/*.bash | sed '/helpers.bats:/d')" ""
}

@test "every setup() calls enter_scratch, which watches the subshells" {
	assert_equal "$(awk '/^setup\(\)/ { inside = 1 } /enter_scratch/ { inside = 0 }
		inside && /^}/ { print FILENAME; inside = 0 }' "$ROOT"/tests/*/*.ba{ts,sh})" ""
}
