#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# Rules for the tree itself.
load helpers

# The folders of userspace/ that each one may include, besides itself.
declare -gA MAY_INCLUDE=(
	[base]=''
	[core]=''
	[capture]='base core'
	[clean]='base core capture'
	[input]='base core capture clean'
	[record]='base core capture clean input'
	[analyze]='base core capture clean input'
	[sql]='base core capture clean input analyze render'
	[render]='base core capture clean input analyze record'
	[export]='base core capture clean input analyze render'
	[cli]='base core capture clean input analyze record sql render export'
)

# Prints each include under DIRECTORY that names a folder of userspace/ other than those given.
foreign_includes() {
	local directory=$1 IFS='|'
	local folders="${!MAY_INCLUDE[*]}"

	shift
	[[ -d $ROOT/$directory ]] || return
	find "$ROOT/$directory" -name '*.[ch]' -exec awk -v any="^#include [\"<]([.][.]|$folders)/" \
		-v allowed="^#include \"($*)/" '$0 ~ any && $0 !~ allowed { print FILENAME, $0 }' {} +
}

@test "includes point one way" {
	run -0 foreign_includes userspace/capture capture
	assert_contains "$output" '"core/'

	for folder in "$ROOT"/userspace/*; do
		folder=${folder##*/}
		[[ -v MAY_INCLUDE[$folder] ]] || fail "userspace/$folder has no place in the order"
		# shellcheck disable=SC2086 # a word each
		run -0 foreign_includes "userspace/$folder" "$folder" ${MAY_INCLUDE[$folder]}
		assert_equal "$output" ""
	done
	for folder in bpf kmod include; do
		run -0 foreign_includes $folder
		assert_equal "$output" ""
	done
}

@test "cli/ holds only commands, and the options that they share" {
	cd "$ROOT/userspace/cli"
	run -0 grep -L '^COMMAND(' ./*.c classic/*.c
	assert_equal "$output" ./main.c
	run -0 grep -L argp options/*.c
	assert_equal "$output" ""
}

@test "core/ has no I/O, threads or printing" {
	run -0 nm --undefined-only "$BUILD_DIR"/userspace/core/*.o
	assert_contains "$output" " U "
	run -1 grep -E ' U (__)?(f?open|p?read|p?write|v?f?printf|f?puts|fwrite|pthread_|fail|exit)' \
		<<<"$output"
}

@test "every source file names its licence" {
	cd "$ROOT"
	run -0 grep -rL --include='*.[ch]' --include='*.sh' --include='*.ba[st][hs]' --include='*.mk' \
		'SPDX-License-Identifier: GPL-2.0-only' bpf completion include kmod mk tests userspace
	assert_equal "$output" ""
}
