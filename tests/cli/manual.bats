#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The manual agrees with the program.
load helpers

# shellcheck source=../../completion/preen.bash
source "$ROOT/completion/preen.bash"

# Prints each long option of the command that its page lacks. preen(1) has argp's own.
undocumented() {
	local page=$ROOT/docs/man/$1.1.scd option

	shift
	[[ -f $page ]] || { echo "${page##*/} is missing" && return; }
	for option in $(_preen_options "$@" | grep -oE -e '--[a-z][a-z0-9-]*'); do
		[[ ! $option =~ ^--(help|usage|version)$ ]] || continue
		grep -qE -e "$option([^a-z-]|$)" "$page" || echo "${page##*/} lacks $option"
	done
}

@test "every long option in --help is in the man page" {
	local name commands missing

	commands=$(_preen_commands preen)
	assert_contains "$commands" record
	assert_contains "$(undocumented preen preen record)" "lacks --replay"
	missing=$(
		for name in $commands; do
			undocumented "preen-$name" preen "$name"
			grep -qF "*preen-$name*(1)" "$ROOT/docs/man/preen.1.scd" || echo "preen(1) lacks $name"
		done
		for name in ftcat ftsort ft-trace-overheads; do
			undocumented "$name" "$name"
		done
	)
	assert_equal "$missing" ""
}

# shellcheck disable=SC2016 # Markdown's backquotes
examples_of() {
	awk '/^ *```/ { inside = $1 == "```sh"; next } inside' "$1"
}

@test "every sh block of the README and the manual runs" {
	local page name failed='' ran=0

	for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
		name=${page##*/}
		examples_of "$page" >"$name.sh"
		[[ -s $name.sh ]] || continue
		mkdir "$name"
		cp -r "$CASES/format-1" "$name/run1"
		if ! (cd "$name" && bash -ex "../$name.sh") </dev/null &>"$name.log"; then
			failed+=" $name"
			tail -n 20 "$name.log"
		fi
		ran=$((ran + 1))
	done
	assert_equal "$failed" ""
	((ran > 0))
}

@test "every link between pages leads to a file" {
	local page target

	for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
		while read -r target; do
			[[ -e ${page%/*}/$target ]] || fail "${page##*/} links to $target"
		done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page")
	done
}
