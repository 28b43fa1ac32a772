PREEN-EXPLAIN(1)

# NAME

preen-explain - say where a late job's time went

# SYNOPSIS

*preen explain* [*--task* _task_] [*--missed* | *--worst* _n_ | *--job* _n_] [_option_...] _input_...

# DESCRIPTION

Splits a job's response time into parts that add up to it exactly. Each part has
a cause, and often a culprit: the task or interrupt handler that is to blame. By
default it takes each task's worst job. A job that never completed is explained
up to the end of the trace.

An _input_ is a capture recorded with *--sched*, a sched_trace file, or *-*.

Every instant of a job has the first of these causes that applies. Its CPU is
the one on which it next runs.

*unknown*
	Records were lost.

*backlog*
	It waits for the task's earlier job. The text names the job that began this.

*interrupt*
	It would be running or in dispatch, but a handler has its CPU.

*running*
	It runs.

*timer*
	It is due, and its timer has not fired. The culprit was on the timer's CPU.

*blocked*
	It sleeps, until the culprit wakes it. The text says what that task did
	meanwhile, and points out a priority inversion.

*throttled*
	It is out of SCHED_DEADLINE budget, or held by real-time throttling.

*preempted*
	It is ready, and a task of no lower priority has its CPU.

*dispatch*
	It is ready, and its CPU is idle or has any other task.

LITMUS^RT's schedule shows no interrupts, timers, wakers or priorities.

# OPTIONS

*--missed*
	Explain every job that missed its deadline.

*--worst* _n_
	Explain the _n_ longest jobs of each task.

*--job* _n_
	Explain the job with this number, as *preen-jobs*(1) gives it.

*--task* _task_,...
	Only the jobs of these names or pids. Any task can still be a culprit.

*--cpus* _list_
	Only the jobs that first ran on these CPUs.

*--deadline* _task_=_time_
	Give a task's jobs this deadline, as in servo=500us. Repeatable.

*--format* table|csv|json, *--json*
	CSV and JSON have a row for each job, cause and culprit, with times in ns.
	The default is text for people.

*--input-format* _format_
	Say what an ambiguous file is: *sched*, *sched-le* or *sched-be*.

*--clock-rate* _rate_, *--event-table* _file_
	Accepted as by other commands. A schedule needs neither.

# EXIT STATUS

0 on success, also if no deadline was missed; 1 on failure, or if there is no
such task or job; 2 for wrong usage.

# EXAMPLES

```
$ preen explain st-*.bin --task 144
Job 11 of rtspin 144 missed its 20.0 ms deadline by 16.1 ms.
24.1 ms of its 36.1 ms went to being preempted by rtspin 142 and rtspin 143.

   16.1 ms  44.5%  preempted  rtspin 142
   12.0 ms  33.2%  running
    8.0 ms  22.2%  preempted  rtspin 143
   49.8 us   0.1%  dispatch
...
$ preen explain run1 --missed --format csv >misses.csv
```

# SEE ALSO

*preen*(1), *preen-jobs*(1), *preen-plot*(1), and _explain.md_ in the manual.
