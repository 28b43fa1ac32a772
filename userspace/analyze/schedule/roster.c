// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/schedule/roster.h"
#include "analyze/schedule/scan.h"
#include "base/message.h"

static int compare_names(const void *left, const void *right, void *threads)
{
	const struct thread *all = threads;

	return strcmp(all[*(const uint32_t *)left].name, all[*(const uint32_t *)right].name);
}

static int find_shared_names(struct roster *roster)
{
	struct thread *threads = roster->schedule.threads;
	size_t count = roster->schedule.thread_count;
	uint32_t *utids = calloc(count, sizeof(*utids));

	roster->shares_name = calloc(count, sizeof(bool));
	if (!utids || !roster->shares_name) {
		free(utids);
		return fail(ENOMEM, "out of memory");
	}
	for (size_t i = 0; i < count; i++) {
		utids[i] = i;
		roster->shares_short_pids |= threads[i].namesake != 0;
	}
	qsort_r(utids, count, sizeof(*utids), compare_names, threads);
	for (size_t i = 1; i < count; i++)
		if (!compare_names(&utids[i - 1], &utids[i], threads))
			roster->shares_name[utids[i - 1]] = roster->shares_name[utids[i]] = true;
	free(utids);
	return 0;
}

int roster_read(struct run *run)
{
	struct roster *roster;
	int err;

	if (run->roster)
		return 0;
	roster = calloc(1, sizeof(*roster));
	if (!roster)
		return fail_errno(ENOMEM, "%s", run->name);
	err = schedule_scan(&roster->schedule, run, &(struct schedule_visitor){ 0 }, NULL);
	run->roster = roster;
	return err ?: find_shared_names(roster);
}
