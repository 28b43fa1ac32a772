FT-TRACE-OVERHEADS(1)

# NAME

ft-trace-overheads, st-trace-schedule, st_trace - record every CPU's
Feather-Trace device into the current directory

# SYNOPSIS

*ft-trace-overheads* [*-s*] _name_++
*st-trace-schedule* [*-s*] _name_++
*st_trace* [*-s*] [_name_ [_ignored_...]]

# DESCRIPTION

*ft-trace-overheads* records SCHED, SCHED2, CXS, TICK, RELEASE, XCALL, SCHED_TIMER,
QUANTUM_BOUNDARY, SEND_RESCHED, SEND_XCALL and both latencies. The other two record
the schedule. Each is one process, and starts on all devices or on none.

Once every device is recording, standard output gets a line for each, and then one
that ends in "to end tracing...". Enter, SIGUSR1,
SIGINT, SIGTERM or SIGHUP then ends the trace. Standard error tells if records were
lost, or if none came.

They run on LITMUS^RT's release master, if it has one. Without one, tasks that fill
every CPU starve them. After another program has traced the schedule,
*st-trace-schedule* takes a second to get ready: it asks the kernel how many records
it has dropped so far.

# OPTIONS

*-s*
	Leave standard input alone, and end only on a signal.

# FILES

BASE is overheads_host=HOST_scheduler=PLUGIN_trace=NAME, or the same with
"schedule" for "overheads". For *st_trace* it is st-NAME.

BASE_cpu=N.bin, BASE_msg=N.bin; for *st_trace*, BASE-N.bin
	The raw records. *preen*(1) cleans them as it reads them.

BASE.json
	The clock's rate and each file's counters.

Each .bin file also has the rate and its count of dropped records in the extended
attribute user.preen, so it can be renamed or moved without the .json. *mv*, *cp -a*
and *rsync -X* keep that. Plain *cp*, *scp*, most archives and some file systems do
not: there, take the .json along under its own name.

Files from an earlier trace of the same name are renamed to end in .~1~, .~2~
and so on.

# ENVIRONMENT

*SHOWSCHED*
	A command that prints the scheduler's name. By default that is LITMUS^RT's
	active plugin, or UNKNOWN.

*FTDEV*
	The sched_trace devices' path, up to the CPU's number.

*FTCAT*
	No *ftcat* is started. If this names another program than preen, a note
	says so.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*preen-record*(1), *ftcat*(1)
