/* SPDX-License-Identifier: GPL-2.0-only */
/* The rings of the eBPF source: how large they are, and how they are read. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include <preen/probe_ring.h>

#include "core/stream.h"

/*
 * Chooses the records in a ring of each kind, given how many rings there are of each. @wanted is
 * the least size in bytes, or 0 for the default.
 */
int rings_choose_capacities(uint32_t capacities[STREAM_KINDS], const size_t counts[STREAM_KINDS],
			    size_t wanted);

/* How long half of a ring lasts while a fast machine does nothing but fill it. */
int64_t ring_longest_wait_ns(enum stream_kind kind, uint32_t capacity);

/* Moves finished records to @data, as many as fit. Returns their size. */
size_t ring_read(struct probe_ring *ring, enum stream_kind kind, void *slots, void *data,
		 size_t size);
