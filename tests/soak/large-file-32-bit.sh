#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Usage: large-file-32-bit.sh [SIZE]
# The armhf binary, under qemu-user, gives the native results for a file over 4 GiB.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
arm=$root/build/static-arm-linux-gnueabihf
rate=(--clock-rate 2.6GHz)

make -C "$root" --silent --jobs="$(nproc)" static CROSS_COMPILE=arm-linux-gnueabihf-
# One CPU's verdict comes at the very end, so a mark is patched in more than 4 GiB behind.
gen_trace --shape silent-cpu "${1:-4200M}" >trace.bin
preen clean "${rate[@]}" -o native trace.bin

qemu-arm "$arm/preen" record "${rate[@]}" --replay trace.bin -o arm
cmp trace.bin arm/trace.raw
cmp native/trace.clean arm/trace.clean
rm arm/trace.clean
qemu-arm "$arm/preen" clean arm
cmp native/trace.clean arm/trace.clean

preen stats --format csv arm >expected
qemu-arm "$arm/preen" stats --format csv arm | diff expected -

qemu-arm "$arm/ftsort" -c 2.6 trace.bin
cmp native/trace.clean trace.bin
