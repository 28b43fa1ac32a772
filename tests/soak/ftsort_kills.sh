#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# ftsort_kills.sh [KILLS]: SIGKILL never costs ftsort's file a record, and -e is all or nothing.
# Every other kill comes on entry to one of its writes, and the rest come at random times.
set -euo pipefail
kills=${1:-1000}
RANDOM=1

# What no order and no mark changes.
records_of() {
	perl -e 'undef $/; $_ = <>; s/(.{13}).(..)/$1$2/gs; print sort unpack "(a15)*", $_' "$1" | cksum
}

kill_ftsort() {
	if (($1 % 2)); then
		strace -f -o /dev/null -e "inject=pwrite64:signal=KILL:when=$((RANDOM % 9 + 1))" \
			ftsort "${@:2}"
	else
		timeout -s KILL "$(printf '0.%04d' $((RANDOM % 100 + 1)))" ftsort "${@:2}"
	fi
}

gen_trace --msg --cpus 2 --disorder 0.0002 --outliers 0.001 --seed 2 1M >patched.bin
gen_trace --cpus 16 1M >rewritten.bin
gen_trace --cpus 16 --foreign 1M >converted.bin
kinds=(patched rewritten converted)
declare -A options=([patched]=-c2.6 [rewritten]=-c2.6 [converted]=-ec2.6) caught
for kind in "${kinds[@]}"; do
	cp "$kind.bin" "$kind.done"
	ftsort "${options[$kind]}" "$kind.done" 2>/dev/null
	caught[$kind]=0
done
records=$(records_of patched.bin)

halfway=0
for ((i = 0; i < kills; i++)); do
	kind=${kinds[i % 3]}
	cp "$kind.bin" trace.bin
	kill_ftsort "$i" "${options[$kind]}" trace.bin 2>/dev/null || {
		status=$?
		((status == 137)) || { echo "run $i ended with status $status" >&2 && exit 1; }
		caught[$kind]=$((${caught[$kind]} + 1))
	}
	if cmp -s trace.bin "$kind.bin" || cmp -s trace.bin "$kind.done"; then
		continue
	elif [[ $kind != patched || $(records_of trace.bin) != "$records" ]]; then
		echo "kill $i spoilt the $kind file" >&2
		exit 1
	fi
	halfway=$((halfway + 1))
done

echo "$kills runs; killed while patching ${caught[patched]} ($halfway halfway)," \
	"rewriting ${caught[rewritten]}, converting ${caught[converted]}"
((halfway > 0 && caught[rewritten] > 0 && caught[converted] > 0))
