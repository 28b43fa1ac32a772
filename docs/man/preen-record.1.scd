PREEN-RECORD(1)

# NAME

preen-record - record a kernel's overheads into a capture, raw and cleaned

# SYNOPSIS

*preen record* [_option_...] [*--* _command_...]

# DESCRIPTION

Drains Feather-Trace devices, eBPF rings or replayed files into a capture
directory, and cleans each overhead stream on the way. Recording ends on SIGINT,
SIGTERM, SIGHUP or SIGUSR1, at a limit, or when _command_ ends. What is buffered
is then drained, the files are synced, and a summary goes to standard error.
Another Ctrl-C, a second or more later, ends preen at once and leaves the
capture incomplete.

_command_ starts once recording has, and inherits nothing of the recorder's CPUs,
priority, limits or locked memory. If the recording ends first, it and every
process that it has started get SIGTERM, and SIGKILL five seconds later. After a
replay's end it is waited for.

# OPTIONS

## What to record

*--source* auto|device|bpf
	By default Feather-Trace devices if there are any, else eBPF.

*--replay* _file_
	Read this file, FIFO or *-* instead, as one stream. Repeatable.

*-e*, *--events* _event_,...
	Events or sets from *preen list*, in any letter case. By default, all that
	the source has but *syscalls*. A lock pair brings LOCK_SUSPEND and
	LOCK_RESUME with it. The summary names those that never came.

*--cpus* _list_
	Only these CPUs, as in 0,2-3.

*--sched*
	Record the schedule as well. The summary then names each task that missed a
	deadline.

*--deadline* _task_=_time_
	Give the task's jobs this deadline, as in *preen-jobs*(1). It is stored in
	the capture. Repeatable.

*--calibrate*
	First have LITMUS^RT measure the offsets between the CPUs' counters. This is
	for machines whose counters are not in step.

*--clock-rate* _rate_
	The timestamps' rate, with a unit, as in 2.6GHz. It is needed only where
	preen says so.

*--input-format* _format_
	Say what an ambiguous replay is: *overheads* or *sched*, either with *-le* or
	*-be* for its byte order.

*--event-table* _file_
	Add a kernel fork's events.

## When to stop

*-d*, *--duration* _time_
	After this long. The units are ns, us, ms, s, m, h and d.

*--max-size* _size_
	After this much raw data in all streams together; the clean files take as
	much again. K, M, G and T are powers of 1024. With *--keep-last* it is
	instead the most to hold in memory, and at least 4M.

*--stop-on* '[_task_:]_event_>_time_'
	At the first sample above the bound, which is then shown with the records
	around it. With *--sched*, _event_ can be WAKEUP or RESPONSE, and _task_ can
	be a name as well as a pid. Repeatable.

*--stop-on* [_task_:]missed
	At the first missed deadline: once the late job has completed, or within a
	second of the deadline of one that does not. It needs *--sched*.

*--tasks* rt|all
	Whose samples *--stop-on* and the live view count, as in *preen-stats*(1).

## What to keep

*-o*, *--output* _dir_
	The capture's directory, which must not hold one yet. By default a new one,
	named after the date and time.

*--keep-last* _time_
	Hold only this much of the past, in memory, and write it when recording stops.

*--fraction* _share_
	Keep the files with this probability, as in 1/10 or 0.1.

*--fail-on-loss*
	Exit 3 if any record was lost, or may have been. That includes switches and
	probes that the kernel hid from eBPF, where a wanted sample can be among them.

## The recorder itself

*--io* auto|uring|read
	By default io_uring where its workers can be capped and pinned.

*--housekeeping* _list_
	Run on these CPUs. By default on LITMUS^RT's release master, or else on
	those that are neither isolated nor traced.

*--priority* _1-99_
	Run under SCHED_FIFO, where real-time tasks would starve the recorder. This
	does not help against LITMUS^RT's tasks, which outrank every Linux task. A
	release master does: see _recording.md_ in the manual.

*--buffer-size* _size_
	The size of each buffer of each stream, to ride out a stalling disk.

# ENVIRONMENT

*PREEN_FRACTION*
	The default for *--fraction*.

# FILES

/dev/kmsg
	LITMUS^RT tells how many records it dropped only in the kernel's log. After
	recording its schedule, preen adds one line there for the next recording.

# EXIT STATUS

1 for a failure, 2 for a usage error, and 3 for a *--stop-on* hit or for loss under
*--fail-on-loss*. Otherwise the status of _command_ if it ended by itself, or 0.

# EXAMPLES

```
preen record -o run1 --sched -- cyclictest -q -p 80 -D 10
preen record --keep-last 10s --stop-on 'CXS>50us'
preen record --sched --keep-last 5s --stop-on missed -o caught -- ./robot
```

# SEE ALSO

*preen*(1), *preen-list*(1), *preen-info*(1), *preen-stats*(1)
