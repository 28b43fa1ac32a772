# SPDX-License-Identifier: GPL-2.0-only
# Hand-written overhead records and sample files, and ways to look at their statistics.

# overheads RECORD...: each is EVENT:TIME[:CPU[:PID[:FLAGS]]], by default of a real-time task 7 on
# CPU 0, or "gap". FLAGS are 1 for real-time and 4 for an interrupt.
overheads() {
	perl -e 'for (@ARGV) {
		my ($event, $time, $cpu, $pid, $flags) = split /:/;
		$seq++;
		print pack "Q< L< C4", $time | ($pid // 7) << 48, $seq, $cpu, $event, $flags // 1, 0
			if $event ne "gap" }' "$@"
}

floats() {
	perl -e 'print pack "f*", @ARGV' -- "$@"
}

# columns NAME,... ARGUMENT...: those columns of `preen stats`, with ";" between the rows.
columns() {
	local json

	json=$(preen stats --json "${@:2}" 2>stats.err) || fail "$(<stats.err)" || return
	jq -r "map([.${1//,/, .}] | map(tostring) | join(\" \")) | join(\"; \")" <<<"$json"
}

# durations OVERHEAD ARGUMENT...: its samples in their own ticks, in order.
durations() {
	rm -rf durations
	preen export --to csv -o durations "${@:2}" 2>stats.err || fail "$(<stats.err)" || return
	find durations -name "*overhead=$1.csv" -exec cut -d ' ' -f 3 {} + | paste -sd ' '
}
