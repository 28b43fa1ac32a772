#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The guest's first process: runs /script, and leaves /out as an archive on the first disk.
/bin/busybox --install -s /bin
export PATH=/usr/bin:/bin

mount -t proc proc /proc
mount -t sysfs sysfs /sys
[ ! -d /sys/kernel/tracing ] || mount -t tracefs tracefs /sys/kernel/tracing
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs -o size=90% tmpfs /out
ln -s /proc/self/fd /dev/fd
mkdir -m 1777 /dev/shm
chmod 1777 /tmp
printf 'root:x:0:0::/:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n' >/etc/passwd
printf 'root:x:0:\nuser:x:1000:\n' >/etc/group
hostname guest
# Some kernels have these built in.
modprobe -qa virtio_pci virtio_blk
dmesg -c >/dev/null

while read -r argument; do
	[ -z "$argument" ] || set -- "$@" "$argument"
done </arguments
cd /out || exit
sh -ec '. /functions.sh; . /script' script "$@" </dev/null >output 2>&1
echo $? >status

dmesg -r >kernel.log
tar -cf /dev/vda .
sync
reboot -f
