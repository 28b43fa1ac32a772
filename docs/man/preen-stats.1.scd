PREEN-STATS(1)

# NAME

preen-stats - give exact statistics of each overhead

# SYNOPSIS

*preen stats* [_option_...] _input_...

# DESCRIPTION

Prints a row for each overhead, with its percentiles in microseconds and how many
samples were left out for each reason. *max_left_out* is the largest value that was
left out as interrupted, or as an implausible latency. *probe_cost* is about how much of
each sample is the tracer's own time, where the capture says so.

An _input_ is a capture, an overhead file, a
_.float32_ or _.sf32_ sample file, an alog log, or *-*. Inputs are pooled unless
*--by* keeps them apart, and none is changed.

# OPTIONS

*-e*, *--events* _event_,...
	Only these overheads, or sets of them, as *preen-list*(1) names them. WAKEUP and
	RESPONSE are those times of each job, and are shown only when named.

*--tasks* rt|all
	Count only samples that involve a real-time task (the default), or all.

*--task* _task_,..., *--cpus* _list_, *--deadline* _task_=_time_
	Choose tasks and CPUs, and give deadlines, as in *preen-jobs*(1).

*--keep-interrupted*
	Also count samples during which an interrupt came.

*--by* _key_,...
	Group by *cpu*, *task*, *input*, or a _key_=_value_ in the names of files and
	directories. Where the table of *--worst* or *--hist* has a column of that
	name, the key's gets a prefix, as in *by_pid*.

*--equalize*
	Draw the same number of samples from every group, so that maxima compare
	fairly. Without *--by*, each run is a group.

*--seed* _n_
	The seed of that draw; 0 by default.

*--hist*
	Draw a histogram of each row. CSV, JSON and LaTeX list its bins instead of
	the statistics.

*--worst* _n_
	Show the _n_ largest samples of each row, with their time, CPU and task and
	the records around them. CSV, JSON and LaTeX list these instead of the
	statistics.

*--format* table|csv|json|latex|schedcat
	How to print. *schedcat* needs the number of tasks in each name, as *n=40*.

*--json*
	The same as *--format json*.

*--statistic* _name_,...
	Give these of min, median, mean, p95, p99, p99_9, max and stddev; or *all*. The
	aligned table has median, mean, p99, p99_9 and max by default, and other formats
	all. *--format schedcat* takes one; *max* by default.

*--clock-rate* _rate_
	The rate of the timestamps with its unit, such as 2.6GHz, where no manifest
	gives it. Without a rate, times stay in cycles.

*--input-format* _format_
	Say what an ambiguous file is: *overheads* or *sched* (either with *-le* or
	*-be*), *float32*, *alog* or *trace-cmd*.

*--event-table* _file_
	Add a kernel fork's events.

# EXIT STATUS

0 on success; 1 on failure; 2 for wrong usage. A table with no rows is a success,
and standard error says why it has none.

# EXAMPLES

```
preen stats run1 --worst 3
preen stats --clock-rate 2.6GHz --by scheduler,n --equalize overheads_*.bin
```

# SEE ALSO

*preen*(1), *preen-plot*(1), *preen-export*(1), and _statistics.md_ in the manual.
