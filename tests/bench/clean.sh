# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016
# Cleaning. The reference's ftsort syncs what it changes, as ours and `preen clean` do.

check='preen clean --check --clock-rate 2.6GHz'
simulate='ftsort -s -c 2.6 trace.bin'
fresh_copy='cp trace.bin copy && sync copy'
in_place='ftsort -c 2.6 copy'

row clean-check input=one_cpu preen="$check trace.bin" reference="$simulate" \
	must=2.5 aim=4 memory=64
row clean-check-interleaved input=interleaved preen="$check trace.bin" reference="$simulate" \
	must=7 aim=10 memory=64
row clean-check-one-core input=one_cpu by=cpu preen="taskset -c 0 $check trace.bin" \
	reference="$simulate" sizes=256M
row clean-check-live input=live preen='preen clean --check --clock-rate "$(cat rate)GHz" trace.bin' \
	reference='ftsort -s -c "$(cat rate)" trace.bin' must=2.5 aim=4 sizes=256M

row clean input=one_cpu preen='preen clean --clock-rate 2.6GHz trace.bin' \
	reference="cp trace.bin copy; $in_place" floor='cp trace.bin copy; sync copy' memory=64
row clean-8-streams input=eight_streams preen='preen clean --clock-rate 2.6GHz *.bin' \
	reference='for f in *.bin; do cp $f $f.clean; ftsort -c 2.6 $f.clean; done' \
	floor='for f in *.bin; do cp $f $f.clean; done; sync *.clean' memory=64 sizes=256M

row ftsort input=one_cpu prepare="$fresh_copy" preen="$in_place" reference="$in_place" \
	must=2.5 aim=4 memory=64
row ftsort-interleaved input=interleaved prepare="$fresh_copy" preen="$in_place" \
	reference="$in_place" must=2.5 aim=4 memory=64 sizes='256M 2560M'
row ftsort-simulate input=one_cpu preen="$simulate" reference="$simulate" sizes=256M
