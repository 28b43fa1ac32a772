# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# Waiting for a missed deadline on LITMUS^RT, on two CPUs.
setsched P-FP

# The tasks wait for their release for much longer than their deadlines.
task_set timely 1500 '-p 1 -q 1 2 100 1' '-p 1 -q 2 2 200 1'
record_tasks timely timely --stop-on missed

task_set late 20 '-p 1 -q 1 -d 5 -s 2 5 50 60'
record_tasks late late --keep-last 200ms --stop-on rtspin:missed
step survivors pidof rtspin

# Its job spins for half a minute, and meanwhile nothing is logged.
task_set hanging 20 '-p 1 -q 1 -s 3000 10 100 60'
record_tasks hanging hanging --keep-last 200ms --stop-on missed
