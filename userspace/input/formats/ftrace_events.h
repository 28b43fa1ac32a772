/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the kernel's events by the formats that their file gives, whatever kernel wrote them. */
#pragma once

#include <event-parse.h>

#include "input/formats/ftrace.h"

struct ftrace_decoder *ftrace_decoder_new(struct tep_handle *tep, struct ftrace_findings *findings);

/* False if the record is damaged. The findings get the kinds of event that have come. */
bool ftrace_decode(struct ftrace_decoder *decoder, const struct tep_record *record,
		   struct ftrace_event *event);

/* Forgets what has come, before another buffer is read. */
void ftrace_decoder_restart(struct ftrace_decoder *decoder);

/* Puts into the findings which events were not recorded. */
void ftrace_list_missing(const struct ftrace_decoder *decoder);
