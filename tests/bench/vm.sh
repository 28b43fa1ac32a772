# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Counts from QEMU, where times are noise. The guest scripts have the method.

# vm_run NAME SCRIPT OPTION...: false, with a word, where the kernel is not to be had.
vm_run() {
	local status=0

	"$ROOT/tests/vm/boot" "${@:3}" "$ROOT/tests/vm/guest/$2" guest || status=$?
	case $status in
	0) ;;
	77) echo "$1: skipped" && return 1 ;;
	*) die "$1: the guest failed: $(cat guest/output)" ;;
	esac
}

# The number after these words in the guest's output.
vm_result() {
	sed -n "s/^$* //p" guest/output
}

vm_switches() {
	local load recorder

	vm_run device-switches bench_switches.sh -c 4 -M tests/vm/driver || return 0
	for load in idle busy; do
		for recorder in record overheads; do
			print_line name="device-switches-${recorder/overheads/wrapper}" size=$load unit=switches \
				preen="$(vm_result $load $recorder)" \
				reference="$(vm_result $load reference)" must=4 aim=10
		done
	done
}

vm_litmus_switches() {
	local recorder

	vm_run litmus-switches litmus_switches.sh -k litmus -I 3 -c 4 -p bash || return 0
	for recorder in record wrappers; do
		print_line name="litmus-switches-$recorder" size=light unit=switches \
			preen="$(vm_result $recorder)" reference="$(vm_result reference)" must=4 aim=10
	done
}

vm_instructions() {
	local records

	vm_run "module-cost-$1" bench_instructions.sh -k "$1" -i -M kmod || return 0
	for records in overheads cxs schedule; do
		print_line name="module-cost-$records" size="$1" unit=instr \
			preen="$(vm_result $records)" reference="$(vm_result ftrace)" must=2 aim=4
	done
}

vm_switch_instructions() {
	local source

	vm_run switch-cost bench_switch_cost.sh -k 6.12 -i -M kmod -p chrt -p perf || return 0
	for source in bpf device; do
		print_line name="switch-cost-${source/device/module}" size=6.12 unit=instr \
			preen="$(vm_result $source-default)" reference="$(vm_result ftrace)"
		print_line name="switch-cost-${source/device/module}-sched" size=6.12 unit=instr \
			preen="$(vm_result $source-sched)" reference="$(vm_result perf)" must=2 aim=3
		print_line name="switch-cost-${source/device/module}-jobs" size=6.12 unit=instr \
			preen="$(vm_result $source-jobs)" reference="$(vm_result perf)" must=2 aim=3
	done
}

figure device-switches vm_switches
figure litmus-switches vm_litmus_switches
figure switch-cost vm_switch_instructions
figure module-cost-6.1 vm_instructions 6.1
figure module-cost-6.12 vm_instructions 6.12
