#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What experiment scripts do to get from overheads_*.bin in this directory to stats.csv.
set -e
ft-sort-traces overheads_*.bin
ft-extract-samples overheads_*.bin
ft-combine-samples --std overheads_*.float32
ft-count-samples combined-*.float32 >counts.csv
ft-select-samples counts.csv combined-*.float32
ft-compute-stats combined-*.sf32 >stats.csv
