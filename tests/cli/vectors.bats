# SPDX-License-Identifier: GPL-2.0-only
# The sanitizer on processors other than this one, under qemu-user.
load helpers

cross_build() {
	"$1-gcc" -O2 -static -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE \
		-I"$ROOT"/{include,userspace,tests} -o check "$ROOT/tests/tools/check_vectors.c" \
		"$ROOT"/tests/support/{hostile_trace,sanitizer_model,trace_generator}.c \
		"$ROOT"/userspace/core/{sanitizer*,byte_order}.c
}

@test "NEON agrees with the model on ARMv7, and a board without it does without" {
	cross_build arm-linux-gnueabihf
	assert_equal "$(qemu-arm -cpu cortex-a9 ./check)" "vectors agree"
	assert_equal "$(qemu-arm -cpu cortex-a15,neon=off ./check)" "no vectors"
}

@test "NEON agrees with the model on arm64" {
	cross_build aarch64-linux-gnu
	assert_equal "$(qemu-aarch64 ./check)" "vectors agree"
}

@test "AVX2 is used only where the processor has it" {
	cross_build x86_64-linux-gnu
	assert_equal "$(qemu-x86_64 -cpu max ./check)" "vectors agree"
	assert_equal "$(qemu-x86_64 -cpu Nehalem ./check)" "no vectors"
}
