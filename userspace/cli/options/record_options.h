/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of `preen record`. */
#pragma once

#include "record/recorder.h"

#define MAX_EVENT_WORDS FT_EVENT_IDS

/* A --stop-on, as it was typed. */
struct stop_rule {
	const char *task; /* NULL for any */
	const char *name;
	int64_t ns; /* 0 for missed */
};

struct record_options {
	const char *output;
	const char *source;
	struct source_request request;
	struct recorder_settings settings;
	char *replays[MAX_STREAMS];
	bool has_cpus, calibrate, fail_on_loss;
	double fraction; /* 0 if not given */
	/* These name events, and so wait for the event table. */
	const char *event_words[MAX_EVENT_WORDS];
	size_t event_word_count;
	struct stop_rule stop_rules[MAX_BOUNDS];
	size_t stop_rule_count;
};

/* Exits on a usage error. */
void record_options_parse(struct record_options *options, int argc, char **argv);

/* Fills in the events from their names; reports what is no such name. */
int record_options_resolve(struct record_options *options, const struct event_table *events);
