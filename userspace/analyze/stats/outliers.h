/* SPDX-License-Identifier: GPL-2.0-only */
/* The largest samples, and what went on around them. These report their failures. */
#pragma once

#include "analyze/samples/samples.h"

#define RECORDS_AROUND 4 /* on either side */
#define RECORDS_INSIDE 12

struct named_task {
	int32_t pid; /* whole where the schedule has it; -1 if unknown */
	char name[ST_NAME_SIZE + 1];
};

struct nearby_record {
	struct ft_record record;
	uint64_t index;
	int64_t ticks; /* as in struct tick_block */
	struct named_task task;
};

/* The records of the sample's CPU and, where it is matched by pid, of its task. */
struct surroundings {
	struct nearby_record records[2 * RECORDS_AROUND + RECORDS_INSIDE + 2];
	unsigned int count, after;
	const struct nearby_record *origin; /* gives the sample its time; may be NULL */
	const struct nearby_record *owner; /* gives it its task; may be NULL */
	bool skipped; /* some inside, right before the last record */
};

struct outlier {
	double value; /* in its row's unit */
	const struct sample_source *source;
	struct sample sample; /* placed by outliers_explain() */
	struct surroundings *around; /* from outliers_explain(); NULL without records */
	struct named_task task; /* from outliers_explain(), for a job's sample */
};

struct outlier_list {
	struct outlier *outliers;
	size_t count;
	bool full;
	double floor; /* once it is full, nothing below this can get in */
};

static inline bool outlier_list_admits(const struct outlier_list *list, double value)
{
	return !list->full || value > list->floor;
}

int outlier_list_add(struct outlier_list *list, size_t limit, const struct outlier *outlier);
/* Leaves the @limit largest, largest first, and among equals the earliest. */
void outlier_list_trim(struct outlier_list *list, size_t limit);
void outlier_list_free(struct outlier_list *list);

/* Reads the streams again for records and times, and schedules for names. Reorders @outliers. */
int outliers_explain(struct outlier **outliers, size_t count);
