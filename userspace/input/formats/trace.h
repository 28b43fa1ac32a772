/* SPDX-License-Identifier: GPL-2.0-only */
/* What the formats with Feather-Trace records share: captures and bare trace files. */
#pragma once

#include "input/input.h"

struct fit trace_fit_overheads(const struct look *look);
struct fit trace_fit_schedule(const struct look *look);

size_t trace_kind_count(const struct input *input);
struct sample_kind trace_kind(const struct input *input, unsigned int id);
int trace_scan_samples(const struct sample_source *source, const struct sample_visitor *visitor,
		       void *context);

/* Feeds a stream's records from index @first on, so that no sample spans two of its @parts. */
int trace_feed_pairing(struct pairing *pairing, const struct stream_parts *parts, uint64_t first,
		       const struct ft_record *records, size_t count);

/* For the initialiser of a struct input_format. */
#define TRACE_SAMPLES \
	.kind_count = trace_kind_count, .kind = trace_kind, .scan_samples = trace_scan_samples

/*
 * Before a file is recognised by its bytes: if it lies beside a manifest that describes it, this
 * opens it as that says, and gives it a format. Reports its failures.
 */
int trace_open_described(struct input *input);

/*
 * Gives @stream the parts and the count of records of its file, which has @size bytes. Tells of a
 * partial record, and of a count that is not the manifest's. Reports its failures.
 */
int trace_count_records(struct input *input, struct stream_info *stream, const char *path,
			uint64_t size, bool has_raw_file);

/* The name of the manifest that a file called @name would have beside it, if it can have one. */
bool name_manifest(char out[NAME_MAX + 1], const char *name, bool is_loose);
