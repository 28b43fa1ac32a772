FTSORT(1)

# NAME

ftsort - clean an overhead trace in place

# SYNOPSIS

*ftsort* [*-e*] [*-s*] [*-v*] [*-c* _cycles_per_ns_] _file_

# DESCRIPTION

preen's replacement for the program of that name in feather-trace-tools. It puts
the records of _file_ in sequence, marks those with impossible times, and prints
nine lines of counters on standard error. The changes are permanent, and a second
run can mark more; *preen-clean*(1) keeps the original.

Whenever it is killed, _file_ still holds each of its records once. A few small
edits are written into the file. For more, and for *-e*, a new file with the same
owner and mode takes its name. That needs a writable directory with room for a
copy, and other hard links keep the old contents.

Anything but a raw overhead trace is refused, and so is a change to a capture's
_.raw_ file or to a packed file. A file that was cut inside a record and then
appended to is refused too, with the offset of the stray bytes.

# OPTIONS

*-c* _cycles_per_ns_
	Also mark implausible release latencies. Give 2.6 for a 2.6 GHz clock. A
	number above 10 is taken for cycles per microsecond, and refused.

*-e*
	Convert from the other byte order. A file that is in this machine's order
	is refused. Without *-e*, a file keeps the order that it has.

*-s*
	Only count. _file_ may then be read-only, or a pipe.

*-v*
	Explain each decision on standard output. Records are numbered from 0.

# EXIT STATUS

0 on success, also for an empty file; otherwise 1.

# SEE ALSO

*preen-clean*(1), *ftcat*(1), and _cleaning.md_ in the manual for the rules.
