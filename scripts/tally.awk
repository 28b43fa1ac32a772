# SPDX-License-Identifier: GPL-2.0-only
# Judges the output of one test file for scripts/test: prints a summary, each skip, and the whole
# output if anything failed, and writes "passed failed skipped" to the file that `counts` names.
# The output is TAP. A file fails unless it ran a test, and as many as its plan ("1..N") says.
# Other variables: file, status (its exit status), seconds, and strict (set in CI).

{ output = output "    " $0 "\n" }

/^1\.\.[0-9]+/ { planned += substr($1, 4) }

/^(not )?ok / && /# (skip|SKIP)/ {
	# cmocka gives no reason, so a unit test prints its own just before.
	skip = /# SKIP/ && previous !~ /^((not )?ok |[0-9]+\.\.)/ ? $0 ": " previous : $0
	sub(/^(not )?ok [0-9]+ (# SKIP )?/, "", skip)
	if (strict && skip !~ /FT_TOOLS|LITMUS_KERNEL|\.\.\/shared/) {
		failed++
		skips = skips "    may not be skipped in CI: " skip "\n"
	} else {
		skipped++
		skips = skips "    skipped: " skip "\n"
	}
	previous = $0
	next
}
/^ok / { passed++ }
/^not ok / { failed++ }
{ previous = $0 }

END {
	ran = passed + failed + skipped
	if (!ran || ran != planned) {
		output = output "    ran " ran " of " planned + 0 " planned tests\n"
		failed += planned > ran ? planned - ran : !failed
	}
	if (status && !failed)
		failed++
	printf "%-6s %s: %d of %d in %d s\n%s%s", failed ? "FAILED" : "ok", file, passed,
		passed + failed + skipped, seconds, skips, failed ? output : ""
	print passed + 0, failed + 0, skipped + 0 >counts
}
