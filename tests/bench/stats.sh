# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The reference's side stops at sample files, before any statistics: its last step needs Python 2.

for input in one_cpu interleaved eight_streams; do
	row stats input="$input" preen='preen stats --clock-rate 2.6GHz ./*.bin' \
		prepare='rm -rf work; mkdir work; cp ./*.bin work' \
		reference='cd work; for f in *.bin; do ftsort -c 2.6 $f; done; ft-extract-samples *.bin' \
		must=4 aim=8 memory=64
done
