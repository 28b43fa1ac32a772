// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"
#include "base/message.h"
#include "input/parts/find.h"
#include "input/parts/jumps.h"
#include "input/reader.h"

/* This much of a file's beginning is read whole. */
#define HEAD_BYTES(kind) ((kind) == STREAM_SCHED ? 4 * MIB : 64 * KIB)
/* In records. Leaps grow while they succeed, and shrink to close in on whatever stops them. */
#define SHORTEST_LEAP 128
#define LONGEST_LEAP (1 << 20)
#define LONGEST_SCHED_LEAP 2048
/* Closing in on each gap of a file that has thousands would cost as much as cleaning it. */
#define EXAMINED_GAPS 64
#define LONGEST_LEAP_OVER_LOSS 32768
#define LONGEST_STRETCH (64 * KIB)

struct search {
	struct walk walk;
	struct stream_parts *parts;
	bool has_jumps;
};

static int add_part(struct stream_parts *parts, const struct walk *walk)
{
	size_t size = stream_record_size(walk->kind);
	uint64_t strays = parts_stray_bytes(parts, size) + walk->stray_bytes;
	struct stream_part part = { .first = (walk->offset - strays) / size,
				    .offset = walk->offset,
				    .stray_bytes = walk->stray_bytes };
	const struct stream_part *last = &parts->items[parts->count - 1];

	/* A part without records is none. */
	if (last->first == part.first) {
		part.stray_bytes += last->stray_bytes;
		parts->count--;
	}
	return array_add(parts, part);
}

/* Reads every record of the next @bytes. Returns 1 at the end of the file. */
static int read_stretch(struct search *search, uint64_t bytes)
{
	struct walk *walk = &search->walk;
	uint64_t end = walk->next + bytes;
	enum step step;

	while ((step = walk_on(walk, end)) != STEP_FOLLOWS) {
		if (step == STEP_END)
			return walk->err ?: 1;
		if (step == STEP_STRAY && add_part(search->parts, walk))
			return -ENOMEM;
		if (step == STEP_BREAK && walk->kind != STREAM_SCHED && !search->has_jumps)
			search->has_jumps = break_may_be_joint(walk);
	}
	return 0;
}

static int find_strays(struct search *search)
{
	const enum stream_kind kind = search->walk.kind;
	const uint64_t shortest_stretch = 2 * SHORTEST_LEAP * stream_record_size(kind);
	uint64_t leap = SHORTEST_LEAP, stretch = shortest_stretch;
	uint64_t longest = kind == STREAM_SCHED ? LONGEST_SCHED_LEAP : LONGEST_LEAP, gaps = 0;
	bool is_closing_in = false;
	int result = read_stretch(search, HEAD_BYTES(kind));

	while (!result) {
		bool has_leapt = walk_leap(&search->walk, leap, gaps >= EXAMINED_GAPS);

		is_closing_in |= !has_leapt;
		if (has_leapt)
			stretch = shortest_stretch;
		if (!is_closing_in || (has_leapt && gaps >= EXAMINED_GAPS)) {
			leap = MIN(8 * leap, longest);
		} else if (leap > SHORTEST_LEAP) {
			leap /= 2;
		} else {
			/* Where there is trouble everywhere, leaping is tried ever more seldom. */
			result = read_stretch(search, stretch);
			stretch = MIN(2 * stretch, LONGEST_STRETCH);
			is_closing_in = false;
			if (++gaps == EXAMINED_GAPS)
				longest = MIN(longest, LONGEST_LEAP_OVER_LOSS);
		}
	}
	return MIN(result, 0);
}

static int search_file(struct stream_parts *parts, struct record_file *file)
{
	/* The file's reader skips the stray bytes of the parts, and the walk must see them all. */
	struct record_file bytes = *file;
	struct search search = { .walk = { file->kind, file->foreign, file->size, .file = &bytes },
				 .parts = parts };
	int err;

	bytes.parts = NULL;
	err = array_add(parts, (struct stream_part){ 0 }) ?: find_strays(&search);
	if (!err && file->kind != STREAM_SCHED && (search.has_jumps || parts->count > 1))
		err = record_file_measure(file) ?: parts_split_at_jumps(parts, file);
	for (size_t i = 0; i < parts->count && !err && file->kind != STREAM_SCHED; i++)
		part_read_start(parts, &parts->items[i], &search.walk,
				i + 1 < parts->count ? parts->items[i + 1].offset : bytes.size);
	parts->has_marks = search.walk.has_marks;
	free(search.walk.buffer);
	return err ?: search.walk.err;
}

static void note_parts(const struct stream_parts *parts, const char *path)
{
	unsigned int recordings = parts->items[parts->count - 1].recording + 1;
	size_t places = 0;

	array_for_each(part, parts)
		if (part->stray_bytes && !places++)
			note("%s: has %" PRIu64 " stray byte%s at offset %" PRIu64
			     ", as if it was cut there and then appended to",
			     path, part->stray_bytes, part->stray_bytes == 1 ? "" : "s",
			     part->offset - part->stray_bytes);
	if (places > 1)
		note("%s: has stray bytes in %zu places; `preen info' lists them", path, places);
	if (recordings > 1)
		note("%s: holds %u recordings, whose times cannot be compared; `preen info' lists them",
		     path, recordings);
}

int parts_find(const struct input *input, struct stream_info *stream)
{
	struct record_file file;
	int err = stream_open_raw(&file, input, stream);

	if (err)
		return err;
	err = search_file(&stream->parts, &file);
	close(file.fd);
	if (!err)
		note_parts(&stream->parts, file.path);
	return err;
}

/* A later recording in the same file has a timeline of its own. */
static bool begins_with_run(const struct stream *stream, const struct stream_part *part)
{
	return stream->info->kind != STREAM_SCHED && part->start_time >= 0 && !part->continues &&
	       !part->recording;
}

void parts_align_clocks(const struct run *run)
{
	bool has_wide_times = false;
	int64_t latest = 0;
	unsigned int bits;

	array_for_each(stream, &run->streams) {
		has_wide_times |= stream->info->parts.has_wide_times;
		array_for_each(part, &stream->info->parts)
			if (begins_with_run(stream, part))
				latest = MAX(latest, part->start_time);
	}
	bits = has_wide_times ? FT_TIME_BITS : 32;
	array_for_each(stream, &run->streams) {
		stream->info->parts.has_wide_times = has_wide_times;
		array_for_each(part, &stream->info->parts)
			if (begins_with_run(stream, part) &&
			    wraps_at(bits, latest, part->start_time))
				part->epoch = INT64_C(1) << bits;
	}
}
