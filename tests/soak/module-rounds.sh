#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: module-rounds.sh [ROUNDS [KERNEL...]]
# The module survives being loaded, read by two programs that are killed, and unloaded, under
# scheduler load and with a CPU going offline. It leaks no buffer, and the kernel logs no complaint.
set -euo pipefail
# shellcheck source=../vm/vm.bash
source "$(dirname "$0")/../vm/vm.bash"

rounds=${1:-200}
kernels=("${@:2}")
((${#kernels[@]})) || kernels=(6.1 6.12 rt)

for kernel in "${kernels[@]}"; do
	"$VM/boot" -k "$kernel" -t $((300 + 30 * rounds)) -M kmod "$VM/guest/module_rounds.sh" \
		"$kernel" "$rounds" || {
		status=$?
		cat "$kernel/output" || true
		exit $status
	}
	(cd "$kernel" && kernel_log_is_clean)
	echo "$kernel: $(cat "$kernel/rounds") rounds"
done
