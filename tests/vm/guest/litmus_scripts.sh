# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
# An experiment script that was written for feather-trace-tools, with only the static preen.
mkdir /static
for name in /usr/bin/*; do
	[ "$(readlink "$name")" != preen ] || ln -s /data/preen "/static/${name##*/}"
done
PATH=/static:$PATH

setsched GSN-EDF
task_set tasks 20 '1 8 0.4' '2 20 0.4' '3 30 0.4'
mount_disk
mkdir /disk/recorded /disk/elsewhere experiment older
cd /disk/recorded || exit
start overheads ft-trace-overheads -s x
start schedule st-trace-schedule -s x
await grep -q 'to end tracing...' /out/overheads.out
await grep -q 'to end tracing...' /out/schedule.out
sh /tmp/tasks
stop overheads schedule
cp ./*.bin /out/experiment

step described preen stats --json overheads_*.bin
for trace in overheads_*.bin; do
	mv "$trace" "../elsewhere/renamed_${trace##*_}"
done
echo overheads_* >/out/left-behind
step moved preen stats --json ../elsewhere/*.bin

cd /out/experiment || exit
step first sh /data/pipelines.sh
cp stats.csv ../first.csv
step second sh /data/pipelines.sh
step jobs st-job-stats schedule_*.bin

cd /out/older || exit
step nameless st_trace
step named st_trace y 501 -q
