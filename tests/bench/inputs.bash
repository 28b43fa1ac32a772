# SPDX-License-Identifier: GPL-2.0-only
# The inputs that several rows share. input_NAME BYTES fills the current directory, and calls each
# trace *.bin. Generated traces are timed at 2.6 GHz.

input_one_cpu() {
	gen_trace --seed 41 "$1" >trace.bin
}

input_interleaved() {
	gen_trace --seed 42 --cpus 16 "$1" >trace.bin
}

# Four CPUs as LITMUS^RT's devices deliver them: eight streams, with few records in the msg ones.
input_eight_streams() {
	local cpu

	for cpu in 0 1 2 3; do
		gen_trace --seed "5$cpu" --cpu "$cpu" $(($1 * 15 / 64)) >"cpu$cpu.bin"
		gen_trace --seed "6$cpu" --cpu "$cpu" --msg $(($1 / 64)) >"msg$cpu.bin"
	done
}

# capture/ is an eBPF recording of a pipe ping-pong on CPU 0; trace.bin is its cpu0.raw, and
# sched.raw its sched0.raw. The file "rate" has the clock's cycles per ns.
input_live() {
	local bytes_per_loop=128

	preen record --source bpf --sched -o capture -- \
		taskset -c 0 perf bench sched pipe -l $(($1 / bytes_per_loop)) >/dev/null 2>log
	ln capture/cpu0.raw trace.bin
	ln capture/sched0.raw sched.raw
	jq '.clock.hz / 1e9' capture/manifest.json >rate
}

# 4 million records at the middle size.
input_schedule() {
	gen_sched --cpus 8 --tasks 48 $(($1 * 375000 / 1048576 + 24000)) st-
}
