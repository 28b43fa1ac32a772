#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Rules for the tree itself.
load helpers

# Prints each include under the directory that names a part of userspace/ but those given.
foreign_includes() {
	local directory=$1 IFS='|'

	shift
	grep -rnE '^#include ["<](\.\.|base|core|capture|record|analyze|cli)/' "$ROOT/$directory" |
		grep -vE "#include \"($*)/" || true
}

@test "includes point one way" {
	assert_contains "$(foreign_includes userspace/capture capture)" '"core/'

	assert_equal "$(foreign_includes userspace/analyze analyze capture core base)" ""
	assert_equal "$(foreign_includes userspace/record record capture core base)" ""
	assert_equal "$(foreign_includes userspace/capture capture core base)" ""
	assert_equal "$(foreign_includes userspace/base base)" ""
	assert_equal "$(foreign_includes userspace/core core)" ""
	assert_equal "$(foreign_includes bpf)$(foreign_includes kmod)$(foreign_includes include)" ""
}

@test "core/ has no I/O, threads or printing" {
	run -0 nm --undefined-only "$BUILD_DIR"/userspace/core/*.o
	assert_contains "$output" " U "
	run -1 grep -E ' U (__)?(f?open|p?read|p?write|v?f?printf|f?puts|fwrite|pthread_|fail|exit)' \
		<<<"$output"
}

@test "every source file names its licence" {
	cd "$ROOT"
	run grep -rL --include='*.[ch]' --include='*.sh' --include='*.ba[st][hs]' --include='*.mk' \
		'SPDX-License-Identifier: GPL-2.0-only' bpf completion include kmod mk tests userspace
	assert_equal "$output" ""
}
