# SPDX-License-Identifier: GPL-2.0-only
# What the tests of plots and of the report share.
# shellcheck disable=SC2016,SC2034 # names that must not be expanded, for the tests to use

hostile=('<script>' "'; system(\"x\")" '`touch ran`' '=1+1' '%s%n&#x3c;@a^_\n')

# One job for each name, on CPUs 0 and 1. The first misses its deadline.
schedule_of() {
	local name pid=10

	for name in "$@"; do
		st_name 0 $((++pid)) "$name"
		st release 0 $pid 3 $((pid * 1000000)) $((pid == 11 ? 11200000 : 20000000))
		st to $((pid % 2)) $pid 3 $((pid * 1000000 + 100))
		st completion $((pid % 2)) $pid 3 $((pid * 1000000 + 500000))
		st away $((pid % 2)) $pid 3 $((pid * 1000000 + 500100))
	done
}
