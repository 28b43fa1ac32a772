// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analyze/schedule/clash.h"
#include "base/common.h"
#include "base/message.h"

/* Only a file in no order at all has more, and some of these then overlap. */
#define MAX_STRETCHES 65536
#define NOT_YET UINT64_MAX

static int close_stretch(struct clash_search *search, const struct stretch *stretch)
{
	if (!stretch->path || stretch->from > stretch->to || search->closed.count == MAX_STRETCHES)
		return 0;
	return array_add(&search->closed, *stretch);
}

int clash_add_switch(struct clash_search *search, const struct st_record *record, const char *path)
{
	struct stretch *open = &search->cpus[record->cpu].stretch;
	uint64_t latest = search->cpus[record->cpu].latest;
	int err = 0;

	search->cpus[record->cpu].latest = record->time;
	if (!open->path) {
		*open = (struct stretch){ record->time, 0, path, record->cpu };
	} else if (record->time < latest) {
		/* Either of the two records may be damaged, so neither counts. */
		err = close_stretch(search, open);
		*open = (struct stretch){ NOT_YET, 0, path, record->cpu };
	} else {
		open->from = MIN(open->from, record->time);
		open->to = latest;
	}
	return err;
}

int clash_take_file(struct clash_search *all, struct clash_search *file)
{
	int err = 0;

	array_for_each(stretch, &file->closed)
		err = err ?: close_stretch(all, stretch);
	for (size_t cpu = 0; cpu < FT_MAX_CPUS && !err; cpu++) {
		file->cpus[cpu].stretch.to = file->cpus[cpu].latest;
		err = close_stretch(all, &file->cpus[cpu].stretch);
	}
	return err;
}

static int compare_stretches(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return a->cpu != b->cpu ? (int)a->cpu - (int)b->cpu :
				  (a->from > b->from) - (a->from < b->from);
}

int clash_refuse(struct clash_search *search)
{
	const struct stretch *all = search->closed.items;

	if (search->closed.count)
		qsort(search->closed.items, search->closed.count, sizeof(*all), compare_stretches);
	for (const struct stretch *a = all; all && a + 1 < all + search->closed.count; a++) {
		/* The paths lie in the order of the arguments. */
		const char *first = MIN(a[0].path, a[1].path), *second = MAX(a[0].path, a[1].path);

		if (a[0].cpu != a[1].cpu || a[0].to < a[1].from)
			continue;
		if (first == second)
			return fail(
				EINVAL,
				"%s: holds two schedules of CPU %u for the same time, as if two runs were joined; give their files apart",
				first, a->cpu);
		return fail(
			EINVAL,
			"%s and %s both hold a schedule of CPU %u for the same time; give one run at a time, or each a directory of its own",
			first, second, a->cpu);
	}
	return 0;
}
