#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The kernel module. Each test judges all three kernels, or those in MODULE_KERNELS.
# shellcheck disable=SC2317 # on_each_kernel calls check
load ../cli/helpers
load ../cli/live
load vm

read -ra KERNELS <<<"${MODULE_KERNELS:-6.1 6.12 rt}"

setup_file() {
	for kernel in "${KERNELS[@]}"; do
		boot_guest "$kernel" module.sh -k "$kernel" -M kmod -M tests/vm/driver -p cyclictest
	done
}

on_each_kernel() {
	for kernel in "${KERNELS[@]}"; do
		echo "on $kernel"
		enter_guest "$kernel"
		"$@"
	done
}

# assert_every_switch TASKS FILE...: the files have a CXS for each switch of pingpong's tasks.
assert_every_switch() {
	local pid voluntary involuntary

	assert_equal "$(wc -l <"$1")" 2
	while read -r pid voluntary involuntary; do
		assert_json "$(tally "$pid" "${@:2}")" \
			"[.CXS_START, .CXS_END] | all(. == $voluntary + $involuntary)"
	done <"$1"
}

@test "the module's switches agree with the kernel's counts" {
	check() {
		step_exited switches 0
		assert_manifest switches '.probe == "module" and all(.streams[]; .dropped == 0)'
		assert_switches_agree switches switches.out
		assert_nothing_lost_or_rejected switches
	}
	on_each_kernel check
}

@test "the module finds the jobs that a workload logs" {
	check() {
		step_exited jobs 0
		assert_jobs_agree jobs jobs.out
	}
	on_each_kernel check
}

@test "the module's schedule has a task that only polls, and two threads with one pid" {
	check() {
		assert_query polled '.slices > 0' \
			"select count(*) as slices from sched join thread using (utid) where tid = $(<poller.pid)"
		assert_query polled '.event == "SWITCH_TO"' \
			"select event from records where stream = 'sched1' and event like 'SWITCH%' order by record"
		assert_query twins '.named == 2' 'select count(name) as named from thread where tid = 4100001'
	}
	on_each_kernel check
}

@test "no io_uring worker reads the module's devices" {
	check() {
		assert_manifest switches '.io == "uring"'
		assert_equal "$(sed 's/^ *//; s/-[0-9].*//' readers | sort -u)" preen
	}
	on_each_kernel check
}

@test "the module's overheads and schedule lie on one timeline" {
	# Each switch away from ping is stamped on both clocks, one right after the other.
	check() {
		read -r pid voluntary involuntary <switches.out
		assert_query switches ".pairs == $voluntary + $involuntary and .close > .pairs / 2" "
			with away as (select ts_end as ts, row_number() over (order by ts) as n
				from sched join thread using (utid) where tid = $pid),
			cxs as (select ts, row_number() over (order by ts) as n
				from records where event = 'CXS_START' and pid % 65536 = $pid % 65536),
			gaps as (select abs(cxs.ts - away.ts) as gap from away join cxs using (n))
			select count(*) as pairs, sum(gap < 20000) as close from gaps"
	}
	on_each_kernel check
}

@test "the module records timers, and IPIs where the kernel has hooks for them" {
	check() {
		step_exited real-time 0
		assert_nothing_lost_or_rejected real-time
		assert_json "$(<real-time/manifest.json)" '.probe_cost_ns > 0'
		assert_json "$(tally all real-time/cpu*.raw)" \
			'.TICK_END > 0 and .real_time.RELEASE_END > 25 and .real_time.TIMER_LATENCY > 25'
	}
	on_each_kernel check
}

# bats test_tags=usual-kernels
@test "6.12 gives calls between CPUs, and 6.1 does not" {
	enter_guest 6.12
	assert_json "$(tally all hotplug/{cpu,msg}*.raw)" '.XCALL_END > 0 and .SEND_XCALL_END > 0'
	enter_guest 6.1
	step_exited no-ipis 1
	assert_contains "$(cat no-ipis.err)" 'cannot record SEND_RESCHED'
	[[ ! -e switches/msg0.raw ]]
}

# Linux 7.3 runs no timer for a sleep that is already over.
# bats test_tags=usual-kernels
@test "the module counts no time before a timer was set as its latency" {
	on_each_kernel step_exited overrun 0
	on_each_kernel assert_overrun_is_no_latency overrun
}

@test "the module follows the protocol, and adds poll, RWF_NOWAIT and a status" {
	for name in reads blocking writes overflow status poll epoll; do
		on_each_kernel step_exited protocol-$name 0
	done
}

@test "a full buffer's drops are counted, and sizes are checked" {
	check() {
		step_exited overflow 0
		assert_manifest overflow '.streams[0] | .dropped > 700 and .lost <= .dropped'
		step_exited too-small 22
	}
	on_each_kernel check
}

@test "the reference's ftcat records from the module, and stops on SIGUSR1" {
	need_reference
	check() {
		step_exited reference 0
		assert_contains "$(cat reference.err)" "$(stat -c %s reference.out) bytes read."
		assert_every_switch reference.tasks reference.out
	}
	on_each_kernel check
}

@test "two readers of one device get each record once between them" {
	check() {
		step_exited one 0
		step_exited other 0
		assert_every_switch shared.tasks one.out other.out
		od -An -v -w16 -tu4 one.out other.out | awk '{ print $3 }' | sort -n |
			awk 'NR > 1 && $1 != last + 1 { exit 1 } { last = $1 }'
	}
	on_each_kernel check
}

@test "recording goes on while a CPU goes offline and comes back" {
	check() {
		step_exited hotplug 0
		assert_every_switch hotplug.tasks hotplug/cpu1.raw
		assert_nothing_lost_or_rejected hotplug
		step_exited offline 0
		assert_contains "$(cat offline.err)" 'sched_trace1: left out'
	}
	on_each_kernel check
}

@test "list shows the module's devices, its clock, and the events that this kernel gives" {
	check() {
		local events='CXS RELEASE RELEASE_LATENCY SCHED TICK TIMER_LATENCY'

		[[ $kernel != 6.12 && $kernel != newest ]] ||
			events='CXS RELEASE RELEASE_LATENCY SCHED SEND_RESCHED SEND_XCALL TICK TIMER_LATENCY XCALL'
		assert_table_lists_alike list
		assert_equal "$(listed list-json '[counters | select(.available).name] | sort[]')" "$events"
		assert_equal "$(listed list-json '[counters | select(.available | not).reason] | all')" true
		assert_equal "$(listed list-json '.devices[] | select(.kind != "msg").path')" \
			"$(echo /dev/litmus/{ft_cpu,sched}_trace{0,1})"
		assert_json "$(cat list-json.out)" "(.categories[].counters[] | select(.name == \"CXS\")) |
			.unit == \"cycles\" and (.multiplier * $(jq .clock.hz switches/manifest.json) / 1e9 - 1 | fabs) < 0.001"
	}
	on_each_kernel check
}

@test "list works during a recording, and names the devices for a user who cannot open them" {
	check() {
		step_exited list-busy 0
		cmp list-busy.out list-json.out
		step_exited list-user 0
		assert_contains "$(cat list-user.err)" 'Permission denied'
		assert_equal "$(listed list-user '.devices[].name')" 'cpu0 cpu1 msg0 msg1 sched0 sched1'
		assert_equal "$(listed list-user '[counters.available] | unique[]')" null
	}
	on_each_kernel check
}

@test "the module patches nothing while no event is enabled" {
	check() {
		[[ $kernel == newest ]] || assert_contains "$(cat hooks-enabled)" finish_task_switch
		[[ -f hooks-idle && ! -s hooks-idle ]]
		assert_contains "$(cat calls-enabled)" on_sched_switch
		[[ -f calls-idle && ! -s calls-idle ]]
	}
	on_each_kernel check
}

@test "the module's devices are root's alone, whatever their mode" {
	check() {
		assert_equal "$(cut -d ' ' -f 1,2 modes | uniq -c | xargs)" '6 600 root'
		step_exited user 1
		assert_contains "$(cat user.err)" 'Permission denied'
		step_exited user-chmod 1
		assert_contains "$(cat user-chmod.err)" 'Permission denied'
	}
	on_each_kernel check
}

@test "the module refuses to load beside LITMUS^RT's devices, or to unload while in use" {
	check() {
		step_exited beside 16
		assert_contains "$(cat refusals.log)" 'already has Feather-Trace devices'
		step_exited in-use 1
		run -1 grep litmus after-unloading
	}
	on_each_kernel check
}

@test "the kernel logs no complaint" {
	on_each_kernel kernel_log_is_clean
}

@test "the module survives rounds of loading, recording, killing and unloading" {
	run "$ROOT/tests/soak/module-rounds.sh" 2 6.1
	((status != 77)) || skip "$output"
	assert_equal "$status $output" '0 6.1: 2 rounds'
}
