#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: fresh-debian.sh [quick|full [RELEASE...]]
# Does what a new user would in a fresh Debian 12 and 13, from a clone of this repository's last commit:
# the README's two commands as root and through sudo, then the packages. Each way of
# installing must record and explain a miss. "quick" leaves out scripts/test.
# MIRROR takes the place of debootstrap's own, and has MIRROR-security beside it.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
size=${1:-full}
releases=("${@:2}")
((${#releases[@]})) || releases=(bookworm trixie)
test_limit_seconds=900

if ((EUID != 0)) || ! command -v debootstrap >/dev/null; then
	echo "needs root and debootstrap"
	exit 77
fi

# inside SYSTEM USER COMMAND. The mounts end with it. Under chroot, user namespaces would be refused.
inside() {
	echo "-- $1, as $2: $3"
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount bash -ec '
		mount --bind "$1" "$1"
		cd "$1"
		mount -t proc proc proc
		mount -t sysfs sysfs sys
		mount -t devpts -o ptmxmode=666 devpts dev/pts
		mount -t tmpfs tmpfs dev/shm
		pivot_root . mnt
		hash -r
		umount --lazy /mnt
		exec runuser --login "$2" --command "set -e -o pipefail; $3"' inside "$@"
}

make_base() {
	local mirror

	debootstrap --variant=minbase --include=git,sudo "$1" base ${MIRROR:+"$MIRROR"} >debootstrap.log
	read -r _ mirror _ <base/etc/apt/sources.list
	# As the installer leaves it.
	echo "deb ${mirror%/}-security $1-security main" >>base/etc/apt/sources.list
	cp /etc/hosts base/etc
	# A booted system has these, and a test freezes a file system on one.
	cp -a /dev/loop* base/dev
	printf '#!/bin/sh\nexit 101\n' >base/usr/sbin/policy-rc.d
	chmod +x base/usr/sbin/policy-rc.d
	echo 'admin ALL=(ALL) NOPASSWD: ALL' >base/etc/sudoers.d/admin
	git clone --quiet --bare --no-hardlinks "$root" base/srv/preen.git
	inside base root 'useradd -m -s /bin/bash admin; useradd -m -s /bin/bash guest
		git config --system safe.directory /srv/preen.git'
}

# quickstart SYSTEM USER SOURCE: it ends with the table, from a capture of that source.
quickstart() {
	inside "$1" "$2" "git clone -q file:///srv/preen.git; cd preen; scripts/quickstart | tee ../out
		grep -q '^RELEASE_LATENCY ' ../out
		grep -q '\"source\": \"$3\"' build/quickstart/manifest.json
		test -O build/quickstart/manifest.json"
}

# explain_a_miss SYSTEM USER: with the installed preen, away from any checkout. Now and then a more
# urgent task holds cyclictest's CPU for many of its periods.
explain_a_miss() {
	# shellcheck disable=SC2016 # for the inner shell
	inside "$1" "$2" 'cd "$(mktemp -d)"
		echo "cyclictest -q -a 0 -p 80 -i 1000 -D 2 &
			for round in 1 2 3 4 5; do
				sleep 0.3
				taskset -c 0 chrt -f 90 dd if=/dev/zero of=/dev/null bs=1M count=300 status=none
			done; wait" >load
		sudo preen record --sched -o miss -- sh load
		preen explain miss --task cyclictest | tee worst
		grep -q "missed its 1.0 ms deadline" worst
		preen explain miss --task cyclictest --missed --format csv >missed.csv
		grep -q ",preempted,[0-9]*,dd," missed.csv'
}

run_tests() {
	local start=$SECONDS

	[[ $size == full ]] || return 0
	inside "$1" "$2" 'cd preen; scripts/test'
	((SECONDS - start < test_limit_seconds)) || { echo "scripts/test is too slow" && false; }
}

try_release() {
	make_base "$1"

	cp -a base first
	quickstart first root bpf
	quickstart first guest replay
	run_tests first root
	inside first root 'make -s -C preen install'
	explain_a_miss first root
	inside first root 'cd preen; scripts/packages deb; make deb >../deb.log'
	cp first/root/preen/build/deb/preen{,-dkms}_*.deb base/srv
	rm -rf first

	cp -a base second
	quickstart second admin bpf
	run_tests second admin
	rm -rf second

	inside base admin 'sudo apt-get -qq update
		sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install /srv/preen_*.deb rt-tests >apt.log
		sudo preen record --sched -o run1 -- cyclictest -q -S -p 80 -D 1
		preen stats run1 | grep "^TIMER_LATENCY "
		preen report run1 -o run1.html
		ftsort -s run1/cpu0.raw'
	explain_a_miss base admin
	# shellcheck disable=SC2016 # for the inner shell
	inside base admin 'sudo DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
			linux-headers-cloud-amd64 /srv/preen-dkms_*.deb >apt.log
		sudo dkms status | grep "^preen.*installed"
		sudo apt-get -qq purge preen preen-dkms >apt.log
		test -z "$(find /usr/bin /usr/src /lib/modules -name "preen*")"'
}

for release in "${releases[@]}"; do
	echo "- $release"
	try_release "$release"
	rm -rf --one-file-system base
done
