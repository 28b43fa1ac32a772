/* SPDX-License-Identifier: GPL-2.0-only */
/* The pass before a merge. It finds the strays of all lanes, and refuses lanes that clash. */
#pragma once

#include "analyze/schedule/lane.h"
#include "base/time_queue.h"

/* A record that has left its lane. */
struct held_record {
	int64_t key;
	uint32_t pid; /* whole, though a NAME holds only a part */
	struct st_record record;
};

struct strays {
	struct time_queue queue; /* of struct held_record; ties go by lane */
	uint64_t invalid_records;
	bool stock; /* the lanes are from a stock kernel */
};

/* Reads the @lanes to their ends, and reports its failures. Close the queue either way. */
int strays_find(struct strays *strays, struct lane *lanes, size_t count);
