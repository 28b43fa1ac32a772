PREEN-EXPORT(1)

# NAME

preen-export - write samples or a timeline for other tools

# SYNOPSIS

*preen export* [_option_...] _input_... *--to* _format_ *-o* _path_

# DESCRIPTION

Writes the samples that *preen-stats*(1) would count. An existing file is replaced
only if it is an earlier export.

*float32*
	A file _BASE_\_overhead=_NAME_.float32 in the directory _path_ for each
	stream and overhead, as ft-extract-samples writes them.

*csv*
	The same with the lines of ft2csv. If _path_ ends in _.csv_ or is *-*, one
	table of all samples instead.

*perfetto*
	One timeline with the schedule, overheads, latencies and IPIs.

*alog*
	The same as a text log for MPICH's tools.

# OPTIONS

*--to* csv|float32|perfetto|alog
	The format.

*-o*, *--output* _path_
	Where to write; *-* is standard output.

*-e*, *--events* _event_,...
	Only these overheads, or sets of them, as *preen-list*(1) names them.

*--tasks* rt|all
	Count only samples that involve a real-time task (the default), or all.

*--task* _task_,..., *--cpus* _list_, *--deadline* _task_=_time_
	Choose tasks and CPUs, and give deadlines, as in *preen-jobs*(1).

*--by* task
	In a directory of sample files, give each task its own, with *task=* in their
	names.

*--keep-interrupted*
	Also count samples during which an interrupt came.

*--clock-rate* _rate_
	The rate of the timestamps with its unit, such as 2.6GHz, where no manifest
	gives it. Without a rate, times stay in cycles.

*--input-format* _format_
	Say what an ambiguous file is: *overheads* or *sched* (either with *-le* or
	*-be*), *float32*, *alog* or *trace-cmd*.

*--event-table* _file_
	Add a kernel fork's events.

# EXIT STATUS

0 on success; 1 on failure; 2 for wrong usage.

# EXAMPLES

```
preen export overheads_*.bin --clock-rate 2.6GHz --to float32 -o samples
preen export run1 --tasks all --to perfetto -o run1.pftrace
```

# SEE ALSO

*preen*(1), *preen-stats*(1), and _statistics.md_ and _perfetto.md_ in the manual.
