// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/byte_order.h"
#include "input/packed.h"
#include "input/rejected.h"

/* A page begins so many records early, since a search that fails goes on further back. */
#define PAGE_LEAD 16

/* Only a clean file whose counters are known can promise that rule 3 marked nothing more. */
static bool may_have_more(const struct rejected_latencies *rejected)
{
	const struct stream_info *stream = rejected->stream;

	if (!stream->cleaned)
		return rejected->input->manifest.clock.hz > 0;
	return !stream->counted || rejected->found < stream->counters.implausible;
}

/* Opens the file that has @ending in place of the clean file's, if there is one. */
static void open_beside(struct rejected_latencies *rejected, const char *ending)
{
	const struct input *input = rejected->input;
	struct record_file *raw = &rejected->raw;
	char stem[PATH_MAX], *dot;
	struct stat status;

	if (input->is_directory)
		snprintf(stem, sizeof(stem), "%s", rejected->stream->name);
	else if (realpath(input->path, stem) && (dot = strrchr(stem, '.')))
		*dot = '\0';
	else
		return;
	if (snprintf(raw->path, sizeof(raw->path), "%s%s", stem, ending) >= PATH_MAX)
		return;
	if (input->packed && input->is_directory)
		raw->fd = packed_open_member(input->packed, input->path, raw->path);
	else
		raw->fd = openat(input->fd, raw->path,
				 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (raw->fd >= 0 && !fstat(raw->fd, &status) && S_ISREG(status.st_mode))
		raw->size = status.st_size;
}

static void open_raw(struct rejected_latencies *rejected)
{
	rejected->tried_to_open = true;
	rejected->raw.fd = -1;
	if (!rejected->stream->cleaned) {
		rejected->err = stream_open_raw(&rejected->raw, rejected->input, rejected->stream);
		if (rejected->err)
			rejected->raw.fd = -1;
		return;
	}
	open_beside(rejected, ".raw");
	if (rejected->raw.fd < 0)
		open_beside(rejected, ".bin");
}

static int read_page(struct rejected_latencies *rejected, uint64_t first)
{
	size_t count = MIN(record_file_count(&rejected->raw) - first, REJECTED_PAGE_RECORDS);
	int err = record_file_read_bytes(&rejected->raw, first * sizeof(struct ft_record),
					 rejected->page, count * sizeof(struct ft_record));

	if (rejected->stream->big_endian != FT_BIG_ENDIAN)
		ft_records_from_foreign(rejected->page, rejected->page, count);
	rejected->page_first = first;
	rejected->page_end = err ? first : first + count;
	return err;
}

/* The original of @marked among the raw records up to @reach places from @index, or NULL. */
static const struct ft_record *find_within(struct rejected_latencies *rejected, uint64_t index,
					   uint64_t reach, const struct ft_record *marked)
{
	uint64_t end = MIN(index + reach + 1, record_file_count(&rejected->raw));

	for (uint64_t at = index - MIN(index, reach); at < end && !rejected->err; at++) {
		const struct ft_record *record;

		if (at < rejected->page_first || at >= rejected->page_end)
			rejected->err = read_page(rejected, at - MIN(at, PAGE_LEAD));
		record = &rejected->page[at - rejected->page_first];
		if (!rejected->err && is_original_of(record, marked))
			return record;
	}
	return NULL;
}

bool rejected_latencies_has(struct rejected_latencies *rejected, uint64_t index,
			    const struct ft_record *marked)
{
	const struct ft_record *original = NULL;

	/* A latency of 0 is never too long, and unstamped STARTs can come in millions. */
	if (!ft_time(marked) || !may_have_more(rejected))
		return false;
	if (!rejected->tried_to_open)
		open_raw(rejected);
	/* Rule 2 moves few records, and those seldom far. */
	for (uint64_t reach = 1; reach <= SANITIZER_WINDOW && !original; reach *= 4)
		original = find_within(rejected, index, reach, marked);
	if (!original || original->event != FT_RELEASE_LATENCY)
		return false;
	rejected->found++;
	return true;
}

int rejected_latencies_close(struct rejected_latencies *rejected)
{
	if (rejected->tried_to_open && rejected->raw.fd >= 0)
		close(rejected->raw.fd);
	return rejected->err;
}
