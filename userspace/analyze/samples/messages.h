/* SPDX-License-Identifier: GPL-2.0-only */
/* IPIs, and the messages of alog logs. */
#ifndef PREEN_ANALYZE_SAMPLES_MESSAGES_H
#define PREEN_ANALYZE_SAMPLES_MESSAGES_H

#include "analyze/schedule/schedule.h"
#include "analyze/samples/spans.h"

#define NO_SENDER (-1)

struct message {
	int64_t sent, received; /* NO_TIME where a log lacks that end */
	const char *ipi; /* the event's name; NULL in a log */
	int64_t tag, size; /* of an IPI, its event id and 0 */
	int32_t sender, receiver;
	uint16_t sender_pid; /* of an IPI */
};

/* In the order in which they were sent. Starts zeroed. */
struct messages {
	ARRAY_OF(struct message) all;
};

/* These report their failures. Free the messages either way. */
int messages_read(struct messages *messages, struct spans *spans);
void messages_free(struct messages *messages);

/* An IPI's records hold the pid that sent it, but not its CPU. The slices tell where that ran. */
void messages_find_senders(struct messages *messages, const struct schedule *schedule);

#endif
