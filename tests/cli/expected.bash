# SPDX-License-Identifier: GPL-2.0-only
# What preen should give, worked out without it. model_clean, in tests/tools, does so for cleaning.

# clean_by_hand SHAPE RAW: the clean file of `gen_trace --shape SHAPE`, at 2.6 GHz.
# The model takes quadratic time on the two shapes that hold nothing but latencies. Those of
# "unbounded" have no upper bound and all stay. The bounds of "late-bound" are 5000 ns apart.
clean_by_hand() {
	case $1 in
	unbounded) cat "$2" ;;
	late-bound)
		perl -e '$/ = \16; while (<>) {
			my ($ns, $event) = unpack "L x9 C";
			substr($_, 13, 1) = "\xff" if $event == 208 && $ns > 5000;
			print }' "$2"
		;;
	*) model_clean 2.6 "$2" model.out >/dev/null && cat model.out && rm model.out ;;
	esac
}

# fields_of FILE: "seq,time,cpu,event id,pid,flags" for each overhead record.
fields_of() {
	perl -e '$/ = \16; $, = ","; $\ = "\n"; while (<>) {
		my ($word, $seq, $cpu, $event, $flags) = unpack "Q< L< C3";
		print $seq, $word % 2 ** 48, $cpu, $event, $word >> 48, $flags }' "$1"
}

# switch_costs CLEAN...: each CXS sample in cycles, from the smallest up. A pair needs a real-time
# record (flags 1), and no interrupt (4), marked record or gap inside.
switch_costs() {
	local file

	for file; do
		fields_of "$file" | awk -F , '
			$1 != seq + 1 { delete start }
			{ seq = $1; cpu = $3; real_time = $6 % 4 == 1 }
			$4 == 255 || int($6 / 4) % 2 { delete start[cpu] }
			$4 == 104 { start[cpu] = $2; began_real_time[cpu] = real_time }
			$4 == 105 && cpu in start {
				if ($2 > start[cpu] && (real_time || began_real_time[cpu]))
					print $2 - start[cpu]
				delete start[cpu]
			}'
	done | sort -n
}

# assert_switch_costs JSON CLEAN...: the CXS row of `preen stats --json` at 2.6 GHz is theirs.
assert_switch_costs() {
	assert_equal "$(jq -r '.[] | select(.overhead == "CXS") |
			[.samples, (.min, .max, .mean * .samples | . * 2600 | round)] | @tsv' <<<"$1")" \
		"$(switch_costs "${@:2}" | awk 'NR == 1 { min = $1 } { sum += $1 }
			END { printf "%d\t%.0f\t%.0f\t%.0f", NR, min, $1, sum }')"
}

# responses_of FILE...: "pid,job,response" for each release of a job that completed, by pid and job.
responses_of() {
	perl -e '$/ = \24; while (<>) {
			my ($type, $pid, $job, $time) = unpack "C x v V Q<";
			push @releases, ["$pid,$job", $time] if $type == 3;
			$end{"$pid,$job"} = $time if $type == 7;
		}
		for (@releases) {
			my ($job, $time) = @$_;
			print "$job,", $end{$job} - $time, "\n" if $end{$job};
		}' "$@" |
		sort -t , -k 1,1n -k 2,2n
}
