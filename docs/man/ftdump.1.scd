FTDUMP(1)

# NAME

ftdump - print the records of an overhead trace

# SYNOPSIS

*ftdump* _file_...

# DESCRIPTION

Prints five lines on the layout of a record, and then a line for each record as
it stands in _file_: its event, sequence number, pid, time, CPU, task type,
interrupt flag and count of interrupts. A line of "=" marks each break in the
sequence numbers. An id without a name appears as "event:" and its number; 255 is
a record that *ftsort*(1) has marked.

*--event-table* names a kernel fork's events: see *preen*(1).

# DIFFERENCES FROM THE ORIGINAL

The lines are the same. A file in the other byte order is read correctly, and one
that is no overhead trace is refused.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*preen-dump*(1), *ft2csv*(1)
