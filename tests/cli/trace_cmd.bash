# SPDX-License-Identifier: GPL-2.0-only
# What trace-cmd itself makes of a trace.dat.

# Prints "cpu pid start end" for each stretch between two switches of a CPU, but for the idle task's.
reported_slices() {
	trace-cmd report -t -R "$1" | perl -ne '
		next unless /\[(\d+)\].* (\d+)\.(\d{9}): sched_switch:.* next_pid=(\d+)/;
		($cpu, $time) = ($1 + 0, $2 * 1000000000 + $3);
		print "$cpu $pid{$cpu} $since{$cpu} $time\n" if $pid{$cpu};
		($pid{$cpu}, $since{$cpu}) = ($4, $time)' | sort
}

assert_slices_as_reported() {
	reported_slices "$1" >reported
	[[ -s reported ]]
	preen sql "$1" --format csv -q 'select s.cpu, t.tid, s.ts, s.ts_end
		from sched s join thread t using (utid) where s.dur >= 0' | sed 1d | tr , ' ' | sort >slices
	diff reported slices
}
