/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory behind one stream's ring, and the reader's end of it. Callers take turns. */
#ifndef PREEN_KMOD_BUFFER_H
#define PREEN_KMOD_BUFFER_H

#include <linux/uio.h>

#include <preen/probe_state.h>

struct buffer {
	unsigned int cpu;
	enum probe_stream stream;
	struct probe_ring *ring;
	struct buffer_memory *memory;
	unsigned long closed_at; /* an RCU cookie: until it has passed, probes may still write */
};

void buffer_init(struct buffer *buffer, unsigned int cpu, enum probe_stream stream);
int buffer_open(struct buffer *buffer);
void buffer_close(struct buffer *buffer);

/* A record that a probe is still writing counts. Needs no turn. */
bool buffer_is_empty(const struct buffer *buffer);
/* Moves as many whole records as are ready and fit. Returns the bytes, or -EFAULT. */
ssize_t buffer_read(struct buffer *buffer, struct iov_iter *to);

#endif
