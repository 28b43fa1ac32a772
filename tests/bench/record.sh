# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016
# Recording, from files that stand in for devices. Each command ends with its data on the disk.

replay='preen record --clock-rate 2.6GHz -o run'
by_hand='ftcat trace.bin >raw; cp raw clean; ftsort -c 2.6 clean'

row record input=one_cpu by=cpu preen="$replay --replay trace.bin" reference="$by_hand" \
	must=3 aim=5 memory=64 tiny_limit=
row record-beside-ftcat input=one_cpu by=cpu preen="$replay --replay trace.bin" \
	reference='ftcat trace.bin >raw' must=1.5 aim=2.5 sizes='256M 2560M' tiny_limit=
row record-read-engine input=one_cpu by=cpu preen="$replay --io read --replay trace.bin" \
	reference="$by_hand" memory=64 sizes=256M
row record-interleaved input=interleaved by=cpu preen="$replay --replay trace.bin" \
	reference="$by_hand" memory=64 sizes=256M
row record-8-streams input=eight_streams by=cpu \
	preen="$replay $(printf -- '--replay %s.bin ' {cpu,msg}{0..3})" \
	reference='for f in *.bin; do ftcat $f >$f.raw; cp $f.raw $f.clean; ftsort -c 2.6 $f.clean; done' \
	must=4 aim=6 memory=64 sizes='256M 2560M'
row record-live input=live by=cpu \
	preen='preen record --clock-rate "$(cat rate)GHz" -o run --replay trace.bin' \
	reference='ftcat trace.bin >raw; cp raw clean; ftsort -c "$(cat rate)" clean' \
	must=3 aim=5 memory=64 sizes=256M

row ftcat input=one_cpu by=cpu preen='ftcat trace.bin >raw' reference='ftcat trace.bin >raw' \
	tiny_limit=
row ftcat-clean input=one_cpu by=cpu preen='ftcat --clean clean trace.bin >raw' \
	reference='ftcat trace.bin >raw; cp raw clean; ftsort clean' sizes=256M
