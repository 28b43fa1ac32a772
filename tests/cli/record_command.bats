#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# What becomes of the processes that `preen record -- COMMAND` starts.
# shellcheck disable=SC2016 # the commands are for another shell
load helpers
load record_helpers

setup() {
	enter_scratch
	# A child, a grandchild, an orphan, and a daemon in a session of its own.
	cat >family <<-'EOF'
		sleep 60 & echo $! >>pids
		sh -c 'sleep 60 & echo $! >>pids; wait' &
		(sleep 60 & echo $! >>pids)
		setsid -f sh -c 'echo $$ >>pids; exec sleep 60'
		until [ "$(wc -l <pids)" = 4 ]; do sleep 0.01; done
		touch ready
		[ "$1" = leave ] || wait
	EOF
}

teardown() {
	local pid

	for pid in $(survivors) ${recorder:-}; do kill -9 "$pid" || true; done
}

survivors() {
	local pid

	[[ -e pids ]] || return 0
	while read -r pid; do
		if grep -qs '^State:.[^ZX]' "/proc/$pid/status"; then echo "$pid"; fi
	done <pids
}

has_state() {
	grep -q "^State:.$2" "/proc/$1/status"
}

@test "-d ends all that the command has started" {
	mkfifo pipe
	run -0 preen record --replay pipe -d 1500ms -o out -- sh family 3>&-
	[[ -e ready ]]
	assert_equal "$(survivors)" ""
}

@test "--stop-on ends all that the command has started" {
	gen_trace 256K >t.bin
	start_piped_recording --tasks all --stop-on 'CXS>1ns' -o out -- sh family
	wait_until test -e ready
	head -c 32K t.bin >&"$feed"
	finish_recording 3
	assert_equal "$(survivors)" ""
}

@test "a child may tidy up, and one that ignores SIGTERM is killed" {
	cat >children <<-'EOF'
		sh -c 'trap "sleep 0.3; touch tidy; exit" TERM; touch a; while :; do sleep 0.05; done' &
		sh -c 'trap "" TERM; echo $$ >pids; exec sleep 60' &
		wait
	EOF
	start_piped_recording -o out -- sh children
	wait_until test -e a -a -s pids
	kill "$recorder"
	finish_recording 0
	[[ -e tidy ]]
	assert_contains "$(cat log)" "a child of sh did not end on SIGTERM"
	assert_equal "$(survivors)" ""
}

@test "a command that ends by itself may leave processes behind" {
	mkfifo pipe
	preen record --replay pipe -o out -- sh family leave &>log 3>&-
	assert_equal "$(survivors | wc -l)" 4
}

@test "a child that preen was born with is left alone" {
	mkfifo pipe
	sh -c 'sleep 60 & echo $! >stranger
		exec preen record --replay pipe -d 1s -o out -- sh -c "sleep 60 & echo \$! >pids; wait"' \
		&>log 3>&-
	[[ -s pids ]]
	assert_equal "$(survivors)" ""
	cat stranger >pids
	assert_equal "$(survivors)" "$(cat stranger)"
}

@test "the command reads the terminal, and gets Ctrl-Z and Ctrl-C" {
	mkfifo pipe keys
	cat >chat.sh <<-'EOF'
		trap 'touch interrupted; exit' INT
		sleep 60 & echo $! >pids
		echo $$ >talker
		while read -r line; do echo "$line" >>heard; done
	EOF
	# A background job starts with these ignored, which its children would inherit.
	HISTFILE=/dev/null env --default-signal=INT,QUIT,TSTP script -qfc 'bash --norc -i' screen \
		<keys >/dev/null 3>&- &
	recorder=$!
	exec {feed}>keys
	echo 'preen record --replay pipe -o out -- sh chat.sh' >&"$feed"
	wait_until test -s talker
	echo one >&"$feed"
	wait_until grep -qs one heard
	printf '\032' >&"$feed"
	wait_until has_state "$(cat talker)" T
	wait_until grep -q Stopped screen
	echo 'fg; exit' >&"$feed"
	wait_until has_state "$(cat talker)" S
	echo two >&"$feed"
	wait_until grep -q two heard
	printf '\003' >&"$feed"
	wait "$recorder"
	recorder=
	[[ -e interrupted ]]
	assert_equal "$(manifest out .complete)" true
	assert_equal "$(survivors)" ""
}
