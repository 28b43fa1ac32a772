# SPDX-License-Identifier: GPL-2.0-only
# Hand-written sched_trace records, little-endian, on stdout.

little_endian() {
	local bytes=$1 value=$2 escape

	for (( ; bytes > 0; bytes--, value >>= 8)); do
		printf -v escape '\\x%02x' $((value & 255))
		printf '%b' "$escape"
	done
}

sched_header() {
	local -A types=([name]=1 [param]=2 [release]=3 [to]=5 [away]=6 [completion]=7 [block]=8
		[resume]=9 [invalid]=99)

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
	{ printf %s "$3" && little_endian 16 0; } | dd bs=16 count=1 iflag=fullblock status=none
}

# st_stock TYPE CPU PID TIME [STATE]: as from a stock kernel, at nice 0.
st_stock() {
	st "$1" "$2" "$3" 0 "$4" $((0xb7e59c << 40 | ${5:-0} << 36 | 121 << 28 | $3 >> 16 << 22 | $3))
}
