FT-SORT-TRACES(1)

# NAME

ft-sort-traces - clean many overhead traces in place

# SYNOPSIS

*ft-sort-traces* _file_...

# DESCRIPTION

Does to each _file_ what *ftsort*(1) does without options, and prints its name and
its counters on standard output. It stops at a file that cannot be changed. The changes are permanent. In a trace with
many wrong times, a second run can mark more records.

# DIFFERENCES FROM THE ORIGINAL

They are those of *ftsort*(1). If one of the files is no overhead trace, none is
changed.

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*ftsort*(1), *ft-extract-samples*(1), *preen-clean*(1)
