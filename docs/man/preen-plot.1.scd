PREEN-PLOT(1)

# NAME

preen-plot - draw histograms, CCDFs or the schedule

# SYNOPSIS

*preen plot* [_option_...] _input_... *-o* _file_

# DESCRIPTION

Draws with *gnuplot*(1), at the size of a paper's column. Without *--by*, the inputs
of different runs stand side by side.

# OPTIONS

*--kind* hist|ccdf|schedule
	What to draw; *ccdf* by default.

*-o*, *--output* _file_
	Where to write. The name ends in _.svg_, _.pdf_ or _.png_. An existing file
	is replaced only if it is an earlier plot.

*--size* _size_
	The size of the whole figure in inches, such as 3.4x2.2.

*--from* _time_
	Start the chart this long after the schedule starts, such as 1.5s.

*--around* _ts_
	Centre the chart on a _ts_ from *preen stats --worst* or *preen sql*. Of
	several runs, only those that hold it are drawn.

*--length* _time_
	Show this much of the schedule. By default that is about 150 slices, or
	1 ms with *--around*.

*--job* _n_
	Show job _n_ of *--task* and no window: its time coloured by cause, above the
	tasks and interrupts that held it up. *preen-explain*(1) prints this command.

*-e*, *--events* _event_,...
	Only these overheads, or sets of them, as *preen-list*(1) names them.

*--tasks* rt|all
	Count only samples that involve a real-time task (the default), or all. A
	schedule shows all tasks, unless *rt* is given.

*--task* _task_,..., *--cpus* _list_, *--deadline* _task_=_time_
	Choose tasks and CPUs, and give deadlines, as in *preen-jobs*(1).

*--keep-interrupted*
	Also count samples during which an interrupt came.

*--by* _key_,...
	Group by *cpu*, by *input*, or by a _key_=_value_ in the names of files and
	directories.

*--equalize*
	Draw the same number of samples from every group, so that maxima compare
	fairly. Without *--by*, each run is a group.

*--seed* _n_
	The seed of that draw; 0 by default.

*--clock-rate* _rate_
	The rate of the timestamps with its unit, such as 2.6GHz, where no manifest
	gives it. Without a rate, times stay in cycles.

*--input-format* _format_
	Say what an ambiguous file is: *overheads* or *sched* (either with *-le* or
	*-be*), *float32*, *alog* or *trace-cmd*.

*--event-table* _file_
	Add a kernel fork's events.

# EXIT STATUS

0 on success; 1 on failure, or if there is nothing to draw; 2 for wrong usage.

# EXAMPLES

```
preen plot idle loaded -e cxs,timer_latency -o tails.pdf
preen plot st-*.bin --kind schedule --from 2s --length 100ms -o gantt.svg
preen plot caught --kind schedule --task servo --job 100 -o job.svg
```

# SEE ALSO

*preen*(1), *preen-stats*(1), *preen-report*(1), and _plots.md_ in the manual.
