FTCAT(1)

# NAME

ftcat - copy a Feather-Trace device's records to standard output

# SYNOPSIS

*ftcat* [*-s* _bytes_] [*-c*] [*-v*] [*-p* _file_] [*--clean* _file_] _device_ [_event_...]

# DESCRIPTION

Enables each _event_, a full name such as CXS_START or a decimal id, and copies
the records. SIGINT, SIGTERM, SIGHUP or SIGUSR1 disables the events, and what is
buffered is still copied. Standard error tells of gaps in overhead records, and
of a buffer that was found full. *preen record* and the wrappers also get
LITMUS^RT's own count of what it dropped.

_device_ may also be a file or a FIFO, which is copied to its end.

# OPTIONS

*-s* _bytes_
	Stop after this much, as in 4096 or 1M. A device is still drained.

*-c*
	Calibrate the counters' offsets from each CPU in turn.

*-v*
	Name each event on standard error.

*-p* _file_
	Append the pid to _file_ once every event is enabled.

*--clean* _file_
	Also write the cleaned stream to _file_.

*--clock-rate* _rate_
	The timestamps' rate for *--clean*, with a unit, where it cannot be found.

*--input-format* _format_
	Say what an ambiguous file is, for *--clean*.

*--event-table* _file_
	Add a kernel fork's event names.

# EXIT STATUS

1 for a usage error or a failed open, read or write; 2 if an event cannot be
enabled; 3 if calibration fails.

# SEE ALSO

*preen-record*(1), *ftsort*(1), *ft-trace-overheads*(1)
