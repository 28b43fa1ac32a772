# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # start sets $pid
# The drop-in names on the stand-in driver, in time counted by instructions.
cpu0=/dev/litmus/ft_cpu_trace0

# start_ftcat NAME DEVICE EVENT...: returns once the pid is in NAME.pid.
start_ftcat() {
	name=$1
	shift
	start "$name" ftcat -p "$name.pid" "$@"
	await test -s "$name.pid"
	echo "$pid" >"$name.real-pid"
}

# end NAME SIGNAL...
end() {
	name=$1
	shift
	for signal; do
		kill "-$signal" "$pid"
	done
	finish "$name"
	keep_report "$name"
}

load_standin overhead_records=64
for check in reads blocking writes overflow; do
	step protocol-$check device_protocol $check
done

for signal in INT TERM USR1 HUP; do
	load_standin
	start_ftcat $signal $cpu0 CXS_END CXS_START
	keep_report $signal-ready
	usleep 300000
	end $signal $signal
done

load_standin
start_ftcat twice $cpu0 CXS_END CXS_START
usleep 300000
kill -USR1 "$pid"
await grep -q ' close ' /proc/litmus/calls
end twice USR1 INT TERM

load_standin cpu_rate=100
start_ftcat killed $cpu0 CXS_END CXS_START
sleep 2
set_parameter standin cpu_rate 0
sleep 1
end killed KILL

load_standin ignore_nonblock=1 cpu_rate=0
start_ftcat sleepy $cpu0 CXS_END CXS_START
sleep 1
set_parameter standin cpu_rate 1000
sleep 1
set_parameter standin cpu_rate 0
sleep 1
end sleepy USR1

load_standin
# shellcheck disable=SC2046 # a word each
start_ftcat many /dev/litmus/sched_trace0 $(seq 400 600)
usleep 300000
end many USR1

load_standin
start_ftcat cleaning --clean cleaning.clean $cpu0 CXS_END CXS_START SCHED_END SCHED_START
sleep 1
end cleaning USR1

load_standin
start_ftcat read-error $cpu0 CXS_END CXS_START
sleep 1
set_parameter standin fail_read ft_cpu_trace0
finish read-error

load_standin
step no-events ftcat $cpu0
step full sh -c "ftcat $cpu0 CXS_END CXS_START >/dev/full"
step pipe sh -c "{ ftcat $cpu0 CXS_END CXS_START; echo \$? >pipe.ftcat; } | head -c 16"
step bad-pid-file ftcat -p /nowhere/pid $cpu0 CXS_END CXS_START
keep_report errors

load_standin fail_open=ft_cpu_trace1 fail_enable=ft_cpu_trace2 fail_calibrate=ft_msg_trace0
step no-open ftcat -p failed.pid /dev/litmus/ft_cpu_trace1 CXS_END CXS_START
step no-enable ftcat -p failed.pid /dev/litmus/ft_cpu_trace2 CXS_END CXS_START
step no-calibration ftcat -p failed.pid -c /dev/litmus/ft_msg_trace0 SEND_RESCHED_END

# in_directory NAME COMMAND...: starts a wrapper in a directory of its own.
in_directory() {
	mkdir "/out/$1"
	cd "/out/$1" || exit
	start "$@"
	cd /out || exit
}

for fault in fail_open fail_enable; do
	load_standin $fault=ft_msg_trace2
	in_directory $fault ft-trace-overheads -s x
	finish $fault
	keep_report $fault
done

load_standin
in_directory terminated ft-trace-overheads -s x
await grep -q Waiting terminated.out
sleep 1
end terminated TERM

for name in st-trace-schedule st_trace; do
	load_standin sched_rate=20000
	in_directory $name $name -s x
	await grep -q Waiting $name.out
	sleep 1
	end $name USR1
done

load_standin
printf '#!/bin/sh\necho MY_OWN PLUGIN\n' >/tmp/showsched
chmod +x /tmp/showsched
in_directory enter sh -c '{ sleep 2; echo; sleep 9; } |
	SHOWSCHED=/tmp/showsched FTDEV=/dev/litmus/sched_trace st-trace-schedule x'
finish enter
keep_report enter
