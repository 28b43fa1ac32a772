#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# The manual agrees with the program.
#
# Each ```sh block of a page is run, in order and in one shell. The directory holds tests/cases, and
# the stored captures caught and, as run1, format-1. A ```output block shows all that the sh block
# before it prints, messages included. Examples that need root or a certain machine go in ```console
# blocks, which are not run. After a deliberate change, UPDATE_MANUAL=1 rewrites the output blocks.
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
		# These take the options that preen(1) describes, too.
		for name in ft-combine-samples ft-compute-stats st-draw; do
			undocumented "$name" "$name"
		done | sed -E '/--(clock-rate|input-format|event-table)$/d'
	)
	assert_equal "$missing" ""
}

# Prints a script that runs the page's sh blocks and leaves what the Nth prints in ../N.out.
script_of() {
	# In a pipeline or a substitution, -e would not notice that preen failed. 141 is SIGPIPE.
	cat <<-'EOF'
		preen() {
			[[ -p /dev/stdout ]] || { command preen "$@"; return; }
			command preen "$@" || (($? == 141)) || kill $$
		}
	EOF
	awk '/^ *```/ {
		if (inside) print "} &>../" blocks ".out"
		inside = $1 == "```sh"
		if (inside) { blocks++; print "{" }
		next
	}
	inside' "$1"
}

# Prints the page with each output block filled from the directory that holds N.out.
with_output_from() {
	awk -v directory="$1" '/^ *```/ { stale = 0 }
	!stale
	$1 == "```sh" { blocks++ }
	$1 == "```output" {
		stale = 1
		while ((getline line <(directory "/" blocks ".out")) > 0) print line
	}' "$2"
}

# Fails if an example of the page fails, or prints something else than the page shows.
check_examples() {
	local page=$1 work

	work=$(mktemp -d -p "$PWD")
	mkdir -p "$work/user/tests"
	cp -r "$CASES" "$work/user/tests/cases"
	cp -r "$CASES/format-1" "$work/user/run1"
	cp -r "$CASES/caught" "$work/user/caught"
	script_of "$page" >"$work/script"
	if ! (cd "$work/user" && BASH_XTRACEFD=5 bash -ex ../script) </dev/null 5>"$work/trace"; then
		fail "${page##*/}: an example failed" "$(tail -n 5 "$work/trace" "$work"/*.out)"
		return
	fi
	with_output_from "$work" "$page" >"$work/today.md"
	[[ -z ${UPDATE_MANUAL:-} ]] || cp "$work/today.md" "$page"
	diff -u "$page" "$work/today.md"
}

@test "every example of the README and the manual runs, and prints what its page shows" {
	local page failed=''

	grep -qxF '```output' "$ROOT/docs/walkthrough.md"
	for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
		check_examples "$page" || failed+=" ${page##*/}"
	done
	assert_equal "$failed" ""
}

@test "stale output and a failing example are noticed" {
	unset UPDATE_MANUAL
	printf '%s\n' '```sh' 'echo one' '```' '```sh' 'echo two' '```' '```output' two '```' >right.md
	run -0 check_examples right.md

	sed 's/^two$/one/' right.md >stale.md
	run -1 check_examples stale.md
	assert_contains "$output" $'-one\n+two'

	sed 's/^echo one$/false\ntrue/' right.md >failing.md
	run -1 check_examples failing.md
	assert_contains "$output" "an example failed"

	sed 's/^echo one$/preen info missing | sort/' right.md >piped.md
	run -1 check_examples piped.md
	assert_contains "$output" "an example failed"
}

@test "every link between pages leads to a file" {
	local page target

	for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
		while read -r target; do
			[[ -e ${page%/*}/$target ]] || fail "${page##*/} links to $target"
		done < <(grep -oP '\]\(\K[^)#:]+(?=[)#])' "$page" || (($? == 1)))
	done
}
