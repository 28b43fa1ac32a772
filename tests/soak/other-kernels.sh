#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: other-kernels.sh [KERNEL...]
# The module's tests on the two ends of its range, by the names of tests/vm/kernel, and what eBPF
# says on a kernel that is too old for it. "newest" is left out where its compiler is missing.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")

kernels=("$@")
if ((${#kernels[@]} == 0)); then
	kernels=(5.10)
	! command -v gcc-14 >/dev/null || kernels+=(newest)
fi
for kernel in "${kernels[@]}"; do
	"$root/tests/vm/kernel" "$kernel"
done
MODULE_KERNELS=${kernels[*]} bats --filter-tags '!usual-kernels' "$root/tests/vm/module.bats"

[[ ${kernels[*]} == *5.10* ]] || exit 0
echo 'step list preen list; step record preen record -o run -- true' >too-old.sh
"$root/tests/vm/boot" -k 5.10 too-old.sh too-old
grep 'needs Linux 5.14 .* module' too-old/list.err
grep 'needs Linux 5.14 .* module' too-old/record.err
(($(<too-old/record.status) == 1))
