#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
# `preen explain` and its chart, on stored captures and on schedules that are made by hand.
# shellcheck disable=SC2016,SC2154 # names that must not be expanded; run sets stderr
load helpers
load troubles

MISSES=$CASES/litmus/p-fp-misses

# Turns lines of "TIME CPU EVENT [PID [VALUE...]]", with times in us, into st-CPU.bin. A line
# "task PID NAME PRIORITY" makes that a stock kernel's task; LITMUS^RT's have a job number first.
story() {
	rm -f st-*.bin
	perl -ane 'BEGIN {
		%types = (release => 3, to => 5, away => 6, completion => 7, block => 8, resume => 9,
			waking => 14, set => 15, fired => 16, throttle => 19, replenish => 20,
			interrupt => 21, irq_name => 22, loss => 23, loss_end => 24);
		%details = (device => 1 << 20 | 9, local_timer => 2 << 20, net_rx => 3 << 20 | 3,
			budget => 0, yield => 1, cpu => 2);
	}
	if ($F[0] eq "task") { $tasks{$F[1]} = [@F[2, 3]]; next }
	($time, $cpu, $event, $pid, $a, $b) = @F;
	open $files[$cpu], ">", "st-$cpu.bin" unless $files[$cpu];
	$type = $types{$event} or die "no such event: $event";
	if ($event eq "irq_name") {
		($job, $word) = (9, unpack "Q<", pack "a8", $a);
	} elsif ($type >= 14) {
		$job = $event =~ /set|fired/ ? 1 << 20 : $details{$b};
		$word = $event eq "waking" ? $a : $a * 1000;
	} elsif ($tasks{$pid}) {
		($name, $priority) = @{$tasks{$pid}};
		$policy = $priority < 0 ? 3 : $priority < 100;
		$state = $a ? index "RSDTtXZ", $a : 0;
		($job, $word) = (0, 0x16fcb3 << 43 | $policy << 40 | $state << 36 | $priority + 1 << 28 | $pid);
		print { $files[$cpu] } pack "CCvVa16", 1, $cpu, $pid, 0, $name unless $named{$pid}++;
	} else {
		($job, $word) = ($a, $event eq "release" ? $b * 1000 : $b);
	}
	print { $files[$cpu] } pack "CCvVQ<Q<", $type, $cpu, $pid, $job, $time * 1000, $word'
}

explain() {
	preen explain --input-format sched-le st-*.bin "$@"
}

# parts TASK JOB: "cause,culprit,us" for each part, the longest first. A nameless culprit is its pid.
parts() {
	explain --task "$1" --job "$2" --format csv 2>/dev/null |
		awk -F , 'NR > 1 { print $6 "," ($8 == "" ? $7 : $8) "," $9 / 1000 }' | xargs
}

svg_text() {
	/usr/bin/python3 -c 'import sys, xml.etree.ElementTree as tree
for text in tree.parse(sys.argv[1]).iterfind(".//{*}text"): print("".join(text.itertext()).strip())' "$1"
}

@test "the parts add up for every job of every stored capture" {
	local manifest jobs=0

	for manifest in "$CASES"/{,litmus/}*/manifest.json; do
		assert_parts_add_up "${manifest%/*}"
		jobs=$((jobs + $(wc -l <responses)))
	done
	((jobs > 600))
}

@test "the parts add up for every job of the shared captures" {
	local folder

	need_shared
	for folder in "$SHARED"/real/sched/*/; do
		assert_parts_add_up "$folder"*.bin
		[[ -s responses ]]
	done
	for folder in "$SHARED"/cases/litmus/*/; do
		assert_parts_add_up "$folder"
		[[ -s responses ]]
	done
}

@test "the parts add up on generated schedules and on garbage" {
	local seed

	gen_sched --cpus 4 --tasks 24 4M st-
	assert_parts_add_up st-*.bin
	for seed in 1 2 3 4 5 6; do
		perl -e 'srand shift; @events = qw(to away to away resume waking set fired throttle replenish
				interrupt release completion block);
			print "task $_ t$_ ", (-1, 10, 10, 50, 120)[$_ - 1], "\n" for 1 .. 5;
			for (1 .. 3000) {
				$time += int rand 3; $event = rand() < 0.004 ? (loss, loss_end, loss_end)[rand 3] : $events[rand @events];
				$pid = $event =~ /release|completion|block/ ? 6 + int rand 2 : 1 + int rand 7;
				$value = $pid > 5 ? int $_ / 40 : $event eq "away" ? (R, S)[rand 2] : $event =~ /to|resume/ ? R : $time + 95 + int rand 9;
				print $time + 100, " ", int rand 2, " $event $pid $value ", (budget, yield, cpu, device)[rand 4], "\n";
			}' $seed | story
		assert_parts_add_up --input-format sched-le st-*.bin
		[[ -s responses ]]
	done
}

@test "the misses of pid 144 are laid to 142 and 143, for as long as SQL says that they ran" {
	preen explain "$MISSES" --missed --json >rows
	assert_equal "$(jq -c '[(map(.pid) | unique), (map(.job) | unique | length)]' rows)" '[[144],20]'
	assert_equal "$(jq -c 'map(select(.cause == "preempted").by_pid) | unique' rows)" '[142,143]'
	preen sql "$MISSES" --json -q "SELECT j.job, tid, sum(min(s.ts_end, j.ts + response) - max(s.ts, j.ts)) AS ns
		FROM jobs j, sched s JOIN thread t ON t.utid = s.utid
		WHERE missed AND s.ts < j.ts + response AND s.ts_end > j.ts GROUP BY 1, 2" >ran
	assert_equal "$(jq -c 'map(select(.cause == "preempted" or .cause == "running") |
		[.job, .by_pid // .pid, .time]) | sort' rows)" "$(jq -c 'map([.job, .tid, .ns]) | sort' ran)"
	run -0 preen explain "$MISSES" --task 144
	assert_equal "${lines[0]}" "Job 11 of rtspin 144 missed its 20.0 ms deadline by 16.1 ms."
	assert_contains "${lines[1]}" "went to being preempted by rtspin 142 and rtspin 143."
}

@test "--worst takes each task's longest jobs, and the options are checked" {
	assert_equal "$(preen explain "$MISSES" --worst 3 --json | jq -r '.[] | "\(.pid),\(.job)"' | uniq)" \
		"$(preen sql "$MISSES" --format csv -q 'SELECT pid, job FROM (SELECT pid, job, row_number()
			OVER (PARTITION BY pid ORDER BY response DESC, ts) AS n FROM jobs) WHERE n <= 3 ORDER BY pid, n' |
			tail -n +2)"
	assert_equal "$(preen explain "$MISSES" --format csv | head -n 1)" \
		pid,name,job,release,response,cause,by_pid,by,time
	assert_equal "$(preen explain "$MISSES" "$CASES/litmus/gsn-edf" --json | jq 'map(.input) | unique | length')" 2
	assert_equal "$(preen explain "$CASES/caught" --json | jq -r 'map(.name) | unique[]')" servo
	assert_contains "$(preen explain "$CASES/caught" --task hog)" "never completed in the trace"
	run -0 --separate-stderr preen explain "$MISSES" --task 142 --missed
	assert_equal "$output" ""
	assert_contains "$stderr" "missed its deadline"
	run -0 preen explain "$MISSES" --task 142 --deadline 142=3ms
	assert_contains "$output" "missed its 3.0 ms deadline"
	assert_contains "$output" "--deadline 142=3000000ns"
	run -1 preen explain "$MISSES" --job 9999
	assert_contains "$output" "job 9999"
	run -1 preen explain "$MISSES" --task nobody
	run -2 preen explain "$MISSES" --missed --job 3
	run -2 preen explain "$MISSES" --worst 0
}

@test "a wait is laid to the CPU on which it ends, and a backlog to the job that began it" {
	story <<-END
		100 0 release 7 1 200
		100 0 to 8 1
		110 1 to 9 1
		140 1 away 9 1
		145 1 to 7 1
		160 1 block 7 1
		162 1 away 7 1
		170 0 resume 7 1
		200 1 release 7 2 300
		280 0 away 8 1
		281 0 to 7 1
		300 1 release 7 3 400
		350 0 completion 7 1
		360 0 completion 7 2
		420 0 away 7 3
		422 0 completion 7 3
	END
	assert_equal "$(parts 7 1)" "preempted,8,110 running,,86 preempted,9,30 dispatch,,16 blocked,,8"
	assert_equal "$(parts 7 2)" "backlog,,150 running,,10"
	assert_equal "$(parts 7 3)" "backlog,,60 running,,60 dispatch,,2"
	run -0 explain --job 3
	assert_contains "$output" "began with job 1: 140.0 us of its 250.0 us went to being preempted by task 8 and task 9."
}

@test "a job that never completes is explained up to the end, and a lost one is unknown" {
	story <<-END
		100 0 release 7 1 200
		101 0 to 7 1
		110 0 away 7 1
		110 0 to 8 1
		120 1 release 9 1 300
		130 1 release 9 2 400
		131 1 to 9 2
		140 1 to 6 1
		150 1 away 6 1
		150 1 to 9 2
		160 1 completion 9 2
		200 0 release 7 2 9000
		900 1 away 9 2
		1000 1 to 6 1
	END
	assert_equal "$(parts 7 1)" "preempted,8,890 running,,9 dispatch,,1"
	assert_equal "$(parts 7 2)" "backlog,,800"
	assert_equal "$(parts 9 1)" "unknown,,880"
	assert_equal "$(parts 9 2)" "unknown,,19 running,,10 dispatch,,1"
	assert_equal "$(explain --task 7 --missed --json | jq -c 'map([.job, .response]) | unique')" '[[1,null]]'
	run -0 explain --task 7
	assert_contains "$output" "Job 1 of task 7 never completed, and was 800.0 us past its 100.0 us deadline"
}

@test "on a stock kernel each instant has the first cause that applies" {
	story <<-END
		task 7 servo 20
		task 8 peer 20
		task 9 batch 120
		10 0 to 7
		11 0 set 7 100
		12 0 away 7 S
		12 0 to 9
		90 0 irq_name 0 eth0
		103 0 interrupt 0 8 device
		110 0 fired 7 100
		111 0 resume 7
		114 0 interrupt 0 6 local_timer
		120 0 away 9 R
		120 0 to 7
		140 0 interrupt 0 5 device
		150 0 interrupt 0 20 net_rx
		160 0 away 7 R
		160 0 to 8
		170 0 interrupt 0 5 local_timer
		190 0 away 8 S
		190 0 to 7
		200 0 away 7 D
		240 0 waking 7 0 device
		241 0 resume 7
		247 0 to 7
		250 0 throttle 0 0 cpu
		250 0 away 7 R
		250 0 to 9
		300 0 replenish 0 0 cpu
		301 0 away 9 R
		301 0 to 7
		310 0 away 7 Z
	END
	assert_equal "$(parts servo 1 | tr ' ' '\n' | sort | xargs)" "$(sort <<-END | xargs
		timer,eth0,3
		timer,batch,5
		timer,local_timer,2
		interrupt,local_timer,4
		dispatch,batch,7
		running,,42
		interrupt,softirq:NET_RX,15
		interrupt,eth0,5
		preempted,peer,30
		blocked,eth0,40
		dispatch,idle,7
		throttled,,50
	END
	)"
}

@test "a stock kernel's job that starves is explained up to the end" {
	story <<-END
		task 7 servo 20
		task 8 hog 10
		task 9 batch 120
		10 0 to 7
		11 0 set 7 100
		12 0 away 7 S
		50 0 to 8
		102 0 fired 7 100
		102 0 resume 7
		900 1 to 9
		950 1 away 9 S
		1000 1 to 9
	END
	assert_equal "$(parts servo 1)" "preempted,hog,898 timer,hog,2"
	run -0 explain --missed --deadline servo=200us
	assert_contains "$output" "never completed, and was 700.0 us past its 200.0 us deadline"
}

@test "SCHED_DEADLINE waits for a timer after a yield, and is throttled without one" {
	story <<-END
		task 7 servo -1
		10 0 to 7
		11 0 throttle 7 100 yield
		12 0 away 7 R
		104 1 replenish 7 100 budget
		106 0 to 7
		150 0 throttle 7 200 budget
		151 0 away 7 R
		203 0 replenish 7 200 budget
		204 0 to 7
		210 0 throttle 7 300 yield
		211 0 away 7 R
	END
	assert_equal "$(parts servo 1)" "throttled,,52 running,,51 timer,idle,4 dispatch,idle,3"
}

# inversion PRIORITY: a task of that priority preempts the one for which the servo waits.
inversion() {
	story <<-END
		task 7 servo 20
		task 8 ${2:-middle} $1
		task 9 holder 120
		10 0 to 7
		11 0 set 7 100
		12 0 away 7 S
		20 1 to 9
		100 0 fired 7 100
		100 0 resume 7
		100 0 to 7
		105 1 away 9 R
		105 1 to 8
		110 0 away 7 S
		400 1 away 8 S
		400 1 to 9
		410 1 waking 7 9
		411 0 resume 7
		412 0 to 7
		420 0 away 7 Z
	END
}

@test "what the waker did shows, and is an inversion only if its preemptor is less urgent" {
	inversion 50
	assert_equal "$(parts servo 1)" "blocked,holder,300 running,,18 dispatch,idle,2"
	run -0 explain --task servo
	assert_contains "$output" $'went to:\n\n  290.0 us  96.7%  preempted  middle 8\n   10.0 us   3.3%  running\n'
	assert_contains "$output" "inversion: middle 8 preempted holder 9, and is less urgent than servo 7."
	inversion 10
	run -0 explain --task servo
	assert_contains "$output" "preempted  middle 8"
	refute_contains "$output" inversion
}

# Each waker has had its CPU, and each interrupt its name, since long before.
@test "wakers are followed across long stretches that concern nobody" {
	local round start expected

	{
		printf 'task %s\n' '7 servo 20' '8 middle 50' '9 holder 120' '10 filler 120'
		printf '%s\n' '10 0 to 7' '11 0 set 7 1000000' '12 0 away 7 S'
		for round in 1 2 3; do
			start=$((round * 1000000))
			echo "$((start - 900000)) 1 to 9"
			echo "$((start - 900000)) 1 irq_name 0 disk$round"
			seq $((start - 800000)) 10 $((start - 10)) |
				awk '{ print $1, 2, "to 10"; print $1 + 5, 2, "away 10 S" }'
			awk -v start=$start '{ $1 += start; print }' <<-END
				0 0 fired 7 $start
				0 0 resume 7
				0 0 to 7
				10 0 away 7 S
				20 1 interrupt 0 $round device
				50 1 away 9 R
				50 1 to 8
				$((round * 100 + 50)) 1 away 8 S
				$((round * 100 + 50)) 1 to 9
				410 1 waking 7 9
				411 0 resume 7
				412 0 to 7
				415 1 away 9 Z
				419 0 set 7 $((start + 1000000))
				420 0 away 7 S
			END
		done
		printf '%s\n' '4000000 0 fired 7 4000000'
	} | story
	for round in 1 2 3; do
		expected+="preempted middle ${round}00.0,running $((400 - 101 * round)).0,"
		expected+="interrupt disk$round $round.0,"
	done
	explain --task 7 --deadline 7=100us --missed >text
	assert_equal "$(sed -n '/^While/,/^This/p' text | awk '/%/ { print $4, $5, $1 }' | tr -s ' ' | sort)" \
		"$(tr , '\n' <<<"${expected%,}" | sort)"
}

@test "time in which a CPU lost records is unknown, even in a backlog that they hide" {
	story <<-END
		task 7 servo 20
		10 0 to 7
		50 1 loss 0
		300 1 loss_end 0
		600 0 set 7 100
		600 0 fired 7 100
		650 0 away 7 Z
	END
	assert_equal "$(parts servo 1)" "backlog,,300 unknown,,200 running,,50"
	assert_contains "$(explain --job 1 2>&1)" "does not show which job began the backlog"
}

# peak_kib COMMAND...
peak_kib() {
	/usr/bin/time -f %M -o peak "$@" >out 2>err
	cat peak
}

@test "a wait of a million switches is laid to the right CPU in flat memory" {
	perl -e 'sub put { print { $files[$_[1]] } pack "CCvVQ<Q<", @_ }
		open $files[$_], ">", "st-$_.bin" for 0, 1;
		put 3, 0, 7, 1, 1000000, 2000000; put 5, 0, 7, 1, 1000000, 0; put 6, 0, 7, 1, 1001000, 0;
		for $i (0 .. 499999) { for $cpu (0, 1) {
			$pid = 10 + 2 * $cpu + $i % 2;
			put 5, $cpu, $pid, 1, 1001000 + 4000 * $i, 0;
			put 6, $cpu, $pid, 1, 1001000 + 4000 * $i + ($i % 2 ? 4000 : 3000), 0;
		} }
		put 5, 1, 7, 1, 2001001000, 0; put 7, 1, 7, 1, 2001002000, 0'
	assert_equal "$(parts 7 1)" "preempted,13,1000000 preempted,12,750000 dispatch,,250000 running,,2"
	(($(peak_kib preen explain --input-format sched-le --missed st-*.bin) < 16384))
}

@test "the worst jobs of 4 million records take under 32 MiB" {
	gen_sched --cpus 8 --tasks 48 96M st-
	(($(peak_kib preen explain --worst 10 st-*.bin) < 32768))
	assert_equal "$(grep -c '^Job ' out)" 480
}

@test "the printed command draws the job with its culprits, whatever the names are" {
	local folder command

	for folder in "it's \$(touch ran)" $'two\nlines'; do
		mkdir "$folder"
		(cd "$folder" && inversion 50 $'`touch`\e%s')
		run -0 preen explain --input-format sched-le "$folder"/st-*.bin --task servo --deadline servo=200us
		refute_contains "$output" $'\e'
		command=${lines[-1]#To draw it: }
		bash -c "$command"
		run -0 svg_text job.svg
		assert_equal "$(grep -v '^[0-9]' <<<"$output" | sort | paste -sd '|')" \
			'Job 1 of servo 7: 120.0 us late|`touch`\x1b%s 8|blocked|deadline|dispatch|holder 9|preempted|release|running|servo 7|time since the release (µs), 0.000090 s into the schedule'
		rm job.svg
	done
	[[ ! -e ran ]]
}

@test "the printed command names an archive, and not its members" {
	inversion 50
	tar czf packed.tgz st-*.bin
	run -0 preen explain packed.tgz --input-format sched-le --task servo
	assert_contains "${lines[-1]}" "preen plot packed.tgz --"
	bash -c "${lines[-1]#To draw it: }"
	assert_contains "$(svg_text job.svg)" "Job 1 of servo 7"
}

@test "the chart's bars are the job's segments" {
	inversion 50
	mkdir bin
	printf '#!/bin/sh\ncat >"%s/script"\n' "$PWD" >bin/gnuplot
	chmod +x bin/gnuplot
	PATH=$PWD/bin:$PATH preen plot --input-format sched-le st-*.bin --kind schedule --task servo --job 1 -o job.svg
	assert_equal "$(awk '/^END/ { name = "" } name { print name, $0 } /<< END/ && !/release|deadline/ { name = $1 }' script |
		sort | paste -sd '|')" \
		'$blocked 10 310 0|$dispatch 310 312 0|$preempted 10 300 1|$preempted 10 300 2|$running 0 10 0|$running 300 310 1|$running 312 320 0'
	run -1 preen plot "$MISSES" --kind schedule --job 9999 -o none.svg
	run -2 preen plot "$MISSES" --kind schedule --job 3 --from 1s -o none.svg
	run -2 preen plot "$MISSES" --job 3 -o none.svg
	[[ ! -e none.svg ]]
}

@test "the schedule's chart obeys --tasks rt and --task" {
	lanes() {
		preen plot --input-format sched-le st-*.bin --kind schedule -o chart.svg "$@"
		svg_text chart.svg | grep -E '^(servo|middle|holder)' | xargs
	}

	inversion 50
	assert_equal "$(lanes)" "servo 7 middle 8 holder 9"
	assert_equal "$(lanes --tasks rt)" "servo 7 middle 8"
	assert_equal "$(lanes --task holder,7)" "servo 7 holder 9"
}
