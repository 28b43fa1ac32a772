FT-COMBINE-SAMPLES(1)

# NAME

ft-combine-samples - join sample files whose names differ in some keys

# SYNOPSIS

*ft-combine-samples* _option_... _file_...

# DESCRIPTION

```
ft-combine-samples --cpu x_cpu=0_overhead=CXS.float32 x_cpu=1_overhead=CXS.float32
```

writes the samples of both to combined-x_overhead=CXS.float32, in the current
directory. Calls with different files add up.

# OPTIONS

Each names a key to take out of the files' names. Give at least one.

[[ *-n*, *--task-count*
:[ n=
|  *-c*, *--cpu*
:  cpu=
|  *-m*, *--msg*
:  msg=
|  *-s*, *--seq*
:  seq=
|  *-u*, *--util*
:  u=
|  *--std*
:  those five
|  *-l*, *--locks*
:  locks=
|  *-x*, *--custom* _key_
:  _key_=

# FILES

The directory .preen-combined
	For each combined file, the paths and lengths of what it holds. To start
	afresh, remove the combined file.

# DIFFERENCES FROM THE ORIGINAL

A file counts once, however often its path is given. If it has changed since, its
new samples take the place of the old, with a note. The original appends each
time.

A combined file that something else has written or changed is refused, since its
samples could count twice. The log has no first line about *sed*(1).

# EXIT STATUS

0, or 1 for any error.

# SEE ALSO

*ft-extract-samples*(1), *ft-count-samples*(1), *preen-stats*(1)
