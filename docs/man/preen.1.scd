preen(1)

# NAME

preen - record, clean and analyse the overheads of a real-time kernel

# SYNOPSIS

*preen* _COMMAND_ [_ARGUMENT_...]

# DESCRIPTION

preen records Feather-Trace data from the devices of LITMUS^RT or of its own
kernel module, or through eBPF. It writes a _capture_: a directory with each
stream as the kernel delivered it, a cleaned copy, and a manifest. The other
commands read captures, and also the files of feather-trace-tools.

A _stream_ is the records of one kernel buffer. A _sample_ is one measurement of
an overhead. A _run_ is one recording: a capture, or a set of bare files that
belong together. Each run is analysed by itself, and only results are pooled.

An input may be compressed with gzip, xz, zstd or bzip2. A tar or zip archive, or
a directory without a manifest, stands for the traces in it. A file that was
joined from several is read part by part.

Data goes to standard output and messages go to standard error.

# COMMANDS

*preen-record*(1)
	Record a capture.

*preen-clean*(1)
	Apply the cleaning rules to raw files, or finish an interrupted capture.

*preen-info*(1)
	Say what an input holds and how it was recorded.

*preen-list*(1)
	List the devices and events of this machine or of a capture.

*preen-dump*(1)
	Print each record.

*preen-stats*(1)
	Give percentiles, histograms and the worst samples of each overhead.

*preen-jobs*(1)
	Give a row for each job or task of a schedule.

*preen-explain*(1)
	Say where a late job's time went, and who is to blame.

*preen-check*(1)
	Check bounds on overheads and deadline misses, as a gate for CI.

*preen-sql*(1)
	Run SQL on the records, samples and schedule.

*preen-export*(1)
	Convert for Perfetto, alog readers and existing scripts.

*preen-plot*(1)
	Draw a histogram, a CCDF or the schedule.

*preen-report*(1)
	Write one HTML file with the setup, the table and the plots.

A build without SQLite has no *sql*; *preen --help* lists the commands that
this one has.

# DROP-IN NAMES

Through links, the same program stands in for all of feather-trace-tools. These
names keep the options, file names and layouts of the originals.

To record: *ftcat*(1), *ft-trace-overheads*(1), *st-trace-schedule*(1).

For overheads: *ftsort*(1), *ftdump*(1), *ft2csv*(1), *ft-sort-traces*(1),
*ft-extract-samples*(1), *ft-combine-samples*(1), *ft-count-samples*(1),
*ft-select-samples*(1), *ft-shuffle-truncate*(1), *ft-compute-stats*(1).

For schedules: *st-dump*(1), *st-job-stats*(1), *st-draw*(1).

The older names *st_trace*, *st_show* and *st_job_stats* work too.

# OPTIONS

Every command takes these.

*-?*, *--help*
	Describe the command and its options.

*--usage*
	Give only the synopsis.

*-V*, *--version*
	Print the version.

# EXIT STATUS

*0*
	Success.

*1*
	Failure.

*2*
	A mistake in the command line.

*3*
	*record* met a *--stop-on* bound, or lost records under *--fail-on-loss*.
	*check* found a bound broken or unproven.

After a good recording, *preen record --* _COMMAND_ exits with the status of
_COMMAND_.

# EXAMPLES

Record cyclictest for ten seconds, then look at the overheads:

```
sudo preen record --sched -o run1 -- cyclictest -q -S -p 80 -D 10
preen stats run1
preen report run1 -o run1.html
```

# SEE ALSO

_walkthrough.md_ in the manual leads from a recording to a figure, and
_glossary.md_ explains the terms.
