# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# A short recording on LITMUS^RT, for any number of CPUs.
setsched GSN-EDF
task_set global 20 '-s 0.3 1 8 0.3' '-s 0.3 2 20 0.3'
record_tasks run global
