# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What tracing costs the traced: preen's eBPF source beside ftrace, trace-cmd and perf record.
# Workloads run on the last CPU, which leaves the others to the recorders.

traced_cpu=$(($(nproc) - 1))
preen_options=()
peer_events=(-e sched:sched_switch -e sched:sched_waking -e timer:hrtimer_expire_entry
	-e timer:hrtimer_expire_exit)

# Runs the command with tracefs mounted, for it alone.
with_tracefs() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount sh -ec 'mountpoint -q /sys/kernel/tracing ||
		mount -t tracefs none /sys/kernel/tracing; exec "$@"' - "$@"
}

# under_TRACER COMMAND...: runs it while that tracer records. The first two leave in the file
# "records" how many they made.

under_preen() {
	rm -rf capture
	preen record --source bpf "${preen_options[@]}" -o capture -- "$@" 2>log || fail_with log
	jq -e 'all(.streams[]; .dropped == 0)' capture/manifest.json >/dev/null || fail_with log
	jq '[.streams[].records] | add' capture/manifest.json >records
}

# Nobody reads this buffer, which is in ftrace's favour.
under_ftrace() {
	# shellcheck disable=SC2016 # for the inner shell
	with_tracefs bash -ec 'instance=/sys/kernel/tracing/instances/preen-bench-$$
		mkdir $instance
		trap "rmdir $instance" EXIT
		echo 1 >$instance/events/sched/sched_switch/enable
		"$@"
		echo 0 >$instance/events/sched/sched_switch/enable
		awk "/^(entries|overrun):/ { n += \$2 } END { print n }" $instance/per_cpu/*/stats >records
	' - "$@"
}

# It leaves its instance behind when it fails.
under_trace-cmd() {
	# shellcheck disable=SC2016 # for the inner shell
	with_tracefs sh -c 'instance=/sys/kernel/tracing/instances/preen-bench-$$
		trap "[ ! -d $instance ] || rmdir $instance" EXIT
		trace-cmd record -q -o trace.dat -B preen-bench-$$ "$@"
	' - "${peer_events[@]}" "$@" >log 2>&1 || fail_with log
}

under_perf() {
	with_tracefs perf record -q -a -o perf.data "${peer_events[@]}" -- "$@" >log 2>&1 ||
		fail_with log
}

under_perf-sched() {
	with_tracefs perf sched record -q -o perf.data -- "$@" >log 2>&1 || fail_with log
}

# The same programs, but they return at once, since they record another CPU.
under_idle-preen() {
	local preen_options=(--cpus 0)

	under_preen "$@"
}

under_nothing() {
	"$@"
}

fail_with() {
	cat "$1" >&2
	exit 1
}

# pingpong_ns TRACER ROUNDS: the CPU time of the workload itself, in which the probes run.
pingpong_ns() {
	"under_$1" bash -c "TIMEFORMAT='%3U %3S'
		{ time taskset -c $traced_cpu pingpong $2 >/dev/null; } 2>seconds"
	awk '{ printf "%.0f\n", ($1 + $2) * 1e9 }' seconds
}

# added_ns TRACER ROUNDS: how much longer the workload takes under it.
added_ns() {
	local untraced traced

	untraced=$(pingpong_ns nothing "$2") && traced=$(pingpong_ns "$1" "$2") &&
		echo $((traced - untraced))
}

bpf_record_cost() {
	local rounds=100000 tracer added

	can_trace bpf-record-cost || return 0
	for _ in {1..9}; do
		for tracer in preen ftrace idle-preen; do
			added=$(added_ns "$tracer" $rounds)
			echo $((added / ($(cat records) + 1))) >>"$tracer.record"
			echo $((added / (2 * rounds))) >>"$tracer.switch"
		done
	done
	print_line name=bpf-record-cost unit=ns must=2.2 aim=3 preen="$(median <preen.record)" \
		reference="$(median <ftrace.record)"
	# A switch is four records to preen, which times two overheads, and one to ftrace.
	print_line name=bpf-switch-cost unit=ns must=1.5 aim=2 preen="$(median <preen.switch)" \
		reference="$(median <ftrace.switch)" floor="$(median <idle-preen.switch)"
}

# A switch with the default events and the schedule.
bpf_sched_cost() {
	local rounds=100000 preen_options=(--sched) tracer added

	can_trace bpf-sched-cost || return 0
	for _ in {1..9}; do
		for tracer in preen perf-sched; do
			added=$(added_ns "$tracer" $rounds)
			echo $((added / (2 * rounds))) >>"$tracer.sched"
		done
	done
	print_line name=bpf-sched-cost unit=ns must=2 aim=3 preen="$(median <preen.sched)" \
		reference="$(median <perf-sched.sched)"
}

# latencies TRACER: adds cyclictest's, in ns, to TRACER.latency. With an interval that divides the
# period of a tick, a run meets that tick at every turn or never, and its tail is a matter of luck.
latencies() {
	"under_$1" sh -c "cyclictest -m -N -v -p 80 -a $traced_cpu -i 487 -l 2000 >cycles"
	awk -F : 'NF == 3 && $1 ~ /^ *0$/ { print $3 + 0 }' cycles >>"$1.latency"
}

percentile_us() {
	sort -n "$1" | awk -v share="$2" '{ ns[NR] = $1 } END { print ns[int(NR * share)] / 1000 }'
}

summary() {
	case $1 in
	pingpong) median <"$2.pingpong" ;;
	latency-p50) percentile_us "$2.latency" 0.5 ;;
	latency-p90) percentile_us "$2.latency" 0.9 ;;
	latency-p99) percentile_us "$2.latency" 0.99 ;;
	esac
}

added_to_p99() {
	awk "BEGIN { print $(summary latency-p99 "$1") - $(summary latency-p99 nothing) }"
}

# The floor is the same workload with no tracer.
disturbance() {
	local rounds=25000 tracer measure unit peers=() why

	can_trace disturbance || return 0
	for tracer in trace-cmd perf; do
		if why=$("under_$tracer" true 2>&1); then
			peers+=("$tracer")
		else
			echo "disturbance: $tracer is left out, as it fails here: ${why//$'\n'/}"
		fi
	done
	for _ in {1..24}; do
		for tracer in nothing preen "${peers[@]}"; do
			echo $(($(pingpong_ns "$tracer" $rounds) / rounds)) >>"$tracer.pingpong"
			latencies "$tracer"
		done
	done
	for measure in pingpong latency-p{50,90,99}; do
		unit=us
		[[ $measure != pingpong ]] || unit=ns/round
		for tracer in "${peers[@]}"; do
			print_line name="$measure-$tracer" unit=$unit preen="$(summary "$measure" preen)" \
				reference="$(summary "$measure" "$tracer")" floor="$(summary "$measure" nothing)"
		done
	done
	[[ ! -e perf.latency ]] || print_line name=latency-p99-added unit=us must=1 aim=2 \
		preen="$(added_to_p99 preen)" reference="$(added_to_p99 perf)"
}

# TIMER_LATENCY beside what cyclictest itself saw in the same run.
timer_latency() {
	local statistic
	local -A shares=([median]=0.5 [p99]=0.99 [max]=1)

	can_trace timer-latency || return 0
	latencies preen
	preen stats capture --format json 2>log | jq '.[] | select(.overhead == "TIMER_LATENCY")' >row
	for statistic in median p99 max; do
		print_line name="timer-latency-$statistic" unit=us preen="$(jq ".$statistic" row)" \
			reference="$(percentile_us preen.latency "${shares[$statistic]}")"
	done
}

figure bpf-record-cost bpf_record_cost
figure bpf-sched-cost bpf_sched_cost
figure disturbance disturbance
figure timer-latency timer_latency

# One run of eight periodic threads, as both capture/ and perf.data. The size is the schedule's.
input_live_jobs() {
	local bytes_per_loop=2048

	with_tracefs perf sched record -q -o perf.data -- preen record --source bpf --sched -o capture -- \
		cyclictest -q -p 1 -t 8 -d 0 -i 100 -l $(($1 / bytes_per_loop)) >log 2>&1 || fail_with log
}

stock_row() {
	row "$1" input=live_jobs preen="$2" reference='perf sched timehist -i perf.data' must=5 aim=10 \
		floor='cat capture/sched*.raw' tiny_limit=
}

stock_row jobs-stock 'preen jobs capture'
stock_row explain-stock 'preen explain --missed capture'
