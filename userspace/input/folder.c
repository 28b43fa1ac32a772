// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/message.h"
#include "input/folder.h"
#include "input/names.h"

#define TRACE_ENDINGS "@(bin|raw|clean|float32|sf32|alog)"

/*
 * Of the files in one folder that give overhead samples, only those of the first such rank count.
 */
enum rank {
	RANK_RECORDS,
	RANK_SAMPLES,
	RANK_COMBINED_SAMPLES,
	RANK_SHUFFLED_SAMPLES,
	RANK_OTHER, /* a capture, a schedule or a log, from which none of the others is made */
	RANK_NO_TRACE,
};

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD);
}

bool folder_may_hold_trace(const char *name)
{
	struct name_text plain = name_unpacked(basename(name));

	return !matches("@(.*|*~|#*#|*.@(bak|backup|orig|old|save|swp|tmp|part))", plain.text) &&
	       !matches("*.@(tar|tgz|txz|tbz2|tzst|zip)?(.@(gz|xz|zst|bz2))", name) &&
	       !matches(
		       "*@([-_. ]@(bak|backup|orig|old|copy)|[ ]copy[ ]+([0-9])|[ ][(]*[)])." TRACE_ENDINGS,
		       plain.text) &&
	       (matches("*." TRACE_ENDINGS, plain.text) ||
		!matches("*." TRACE_ENDINGS "[-_.]*", plain.text));
}

static int rank_of(const struct location *location)
{
	struct name_text name = name_unpacked(basename(location->path));
	bool is_named = matches("*." TRACE_ENDINGS, name.text);
	struct data_type type = { 0 };
	struct stat status;
	int err;

	if (location->is_directory)
		return RANK_OTHER;
	err = fstat(location->fd, &status) ? -errno :
					     detect_file(location->path, location->fd, &type);
	if (err)
		return fail_errno(-err, "%s", location->path);
	if (!type.format && is_named)
		note("%s: is left out, since it looks like %s", location->path, type.looks_like);
	/* A few bytes can pass for anything, and much can pass for float32 values. */
	if (!type.format || (!is_named && (status.st_size < 2 * (off_t)type.format->record_size ||
					   !status.st_size || type.format->is_timeless)))
		return RANK_NO_TRACE;
	if (!type.format->is_timeless)
		return type.format->is_one_stream && type.format->stream_kind != STREAM_SCHED ?
			       RANK_RECORDS :
			       RANK_OTHER;
	if (matches("*.sf32", name.text))
		return RANK_SHUFFLED_SAMPLES;
	return matches("combined-*", name.text) ? RANK_COMBINED_SAMPLES : RANK_SAMPLES;
}

struct candidate {
	struct location location;
	char *stem; /* its path without the endings of a trace and of packing */
	size_t folder_length;
	bool is_clean;
	enum rank rank;
};

static int compare_folders(const struct candidate *a, const struct candidate *b)
{
	return strncmp(a->stem, b->stem, MIN(a->folder_length, b->folder_length)) ?:
		       (a->folder_length > b->folder_length) -
			       (a->folder_length < b->folder_length);
}

/*
 * Among the forms of one trace, the raw one tells most, and an unpacked one has the shorter name.
 */
static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return compare_folders(a, b)		    ?:
		       (int)a->rank - (int)b->rank  ?:
		       strverscmp(a->stem, b->stem) ?:
		       a->is_clean - b->is_clean    ?:
						      strcmp(a->location.path, b->location.path);
}

static int describe(struct candidate *candidate)
{
	struct name_text name = name_unpacked(candidate->location.path);
	int rank = rank_of(&candidate->location);

	if (rank < 0)
		return rank;
	candidate->rank = rank;
	candidate->is_clean = matches("*.clean", name.text);
	candidate->folder_length = basename(name.text) - name.text;
	if (matches("*." TRACE_ENDINGS, name.text))
		*strrchr(name.text, '.') = '\0';
	candidate->stem = strdup(name.text);
	return candidate->stem ? 0 : fail_errno(ENOMEM, "%s", name.text);
}

/* Moves those that count back to @found, and returns how many sample files do not. */
static size_t keep_chosen(struct locations *found, struct candidate *all, size_t count)
{
	const struct candidate *leader = all;
	size_t derived = 0;

	qsort(all, count, sizeof(*all), compare_candidates);
	for (struct candidate *one = all; one < all + count; one++) {
		bool is_derived, repeats = one > all && one[-1].rank == one->rank &&
					   !strcmp(one[-1].stem, one->stem) &&
					   !one->location.is_directory;

		if (compare_folders(leader, one))
			leader = one;
		is_derived = one->rank < RANK_OTHER && one->rank != leader->rank;
		derived += is_derived;
		if (is_derived || repeats || one->rank == RANK_NO_TRACE)
			continue;
		found->items[found->count] = one->location;
		found->items[found->count++].is_listed = true;
		/* The order is settled, so nothing reads the path here any more. */
		one->location = (struct location){ .fd = -1 };
	}
	return derived;
}

int folder_choose(struct locations *found, size_t first, const char *path)
{
	size_t count = found->count - first, derived = 0;
	struct candidate *all = calloc(count + 1, sizeof(*all));
	int err = 0;

	if (!all)
		return fail_errno(ENOMEM, "%s", path);
	for (size_t i = 0; i < count; i++) {
		all[i].location = found->items[first + i];
		err = err ?: describe(&all[i]);
	}
	found->count = first;
	if (!err)
		derived = keep_chosen(found, all, count);
	for (size_t i = 0; i < count; i++) {
		location_close(&all[i].location);
		free(all[i].stem);
	}
	free(all);
	if (derived)
		note("%s: left out %zu sample file%s, as made from the other files there", path,
		     derived, derived == 1 ? "" : "s");
	if (!err && found->count == first)
		return fail(ENOENT, "%s: holds neither a " MANIFEST_NAME " nor any trace file",
			    path);
	return err;
}
