# SPDX-License-Identifier: GPL-2.0-only
# Single sched_trace records, little-endian, on stdout; and a short way to query them.

little_endian() {
	local bytes=$1 value=$2 escape

	for (( ; bytes > 0; bytes--, value >>= 8)); do
		printf -v escape '\\x%02x' $((value & 255))
		printf '%b' "$escape"
	done
}

sched_header() {
	local -A types=([name]=1 [param]=2 [release]=3 [to]=5 [away]=6 [completion]=7 [block]=8
		[resume]=9 [timer_set]=15 [timer_fired]=16 [loss_begin]=23 [loss_end]=24 [invalid]=99)

	little_endian 1 "${types[$1]}"
	little_endian 1 "$2"
	little_endian 2 "$3"
	little_endian 4 "$4"
}

# st TYPE CPU PID JOB TIME [WORD]
st() {
	sched_header "$@"
	little_endian 8 "$5"
	little_endian 8 "${6:-0}"
}

# st_name CPU PID NAME
st_name() {
	sched_header name "$1" "$2" 0
	printf %s "${3:0:16}"
	little_endian $((16 - ${#3})) 0
}

# st_stock TYPE CPU PID TIME [STATE]: as from a stock kernel, at nice 0.
st_stock() {
	st "$1" "$2" "$3" 0 "$4" $((0xb7e59c << 40 | ${5:-0} << 36 | 121 << 28 | $3 >> 16 << 22 | $3))
}

# Two pids with the same low bits; the first task is renamed and dies, and its pid is used again.
stock_schedule() {
	st_name 0 7 first && st_stock to 0 7 100 && st_stock away 0 7 200 9
	st_name 0 65543 twin && st_stock to 0 65543 200 && st_stock away 0 65543 300 0
	st_name 0 7 renamed && st_stock to 0 7 400 && st_stock away 0 7 500 5
	st_name 0 7 reborn && st_stock to 0 7 2000000000 && st_stock away 0 7 2000000100 2
	st_stock to 0 65543 2000000100
}

# ask QUERY INPUT...: the rows as CSV, with spaces between them.
ask() {
	local rows

	rows=$(preen sql --format csv -q "$@") || return
	tail -n +2 <<<"$rows" | paste -sd ' '
}

# st_job CPU PID JOB RELEASE WAKEUP RESPONSE DEADLINE: the last three count from the release.
st_job() {
	st release "$1" "$2" "$3" "$4" $(($4 + $7))
	st to "$1" "$2" "$3" $(($4 + $5))
	st completion "$1" "$2" "$3" $(($4 + $6))
	st away "$1" "$2" $(($3 + 1)) $(($4 + $6 + 1))
}

# ft_pair SEQ PID TIME DURATION: the two overhead records of a real-time task's CXS on CPU 0.
ft_pair() {
	local end

	for end in 0 1; do
		little_endian 6 $(($3 + end * $4))
		little_endian 2 "$2"
		little_endian 4 $(($1 + end))
		little_endian 4 $((1 << 16 | (104 + end) << 8))
	done
}

# fifo_job PID RELEASE RESPONSE NEXT: a SCHED_FIFO thread on CPU 0 is woken by its absolute sleep,
# and after RESPONSE sleeps until NEXT.
fifo_job() {
	local word=$((0x16fcb3 << 43 | 1 << 40 | 50 << 28 | $1)) timer=$((1 << 20))

	st timer_fired 0 "$1" $timer $(($2 + 1)) "$2"
	st resume 0 "$1" 0 $(($2 + 2)) $word
	st to 0 "$1" 0 $(($2 + 3)) $word
	st timer_set 0 "$1" $timer $(($2 + $3)) "$4"
	st block 0 "$1" 0 $(($2 + $3 + 1)) $((word | 1 << 36))
	st away 0 "$1" 0 $(($2 + $3 + 1)) $((word | 1 << 36))
}

# fifo_jobs PID FIRST LAST: one each ms, of 100 us.
fifo_jobs() {
	local ms

	for ((ms = $2; ms <= $3; ms++)); do
		fifo_job "$1" "${ms}000000" 100000 $((ms + 1))000000
	done
}
