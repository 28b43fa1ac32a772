// SPDX-License-Identifier: GPL-2.0-only
#include "core/sanitizer_runs.h"

static size_t in_sequence(const struct ft_record *records, size_t count, uint32_t seq)
{
	size_t i = 0;

	while (i < count && records[i].seq == seq++)
		i++;
	return i;
}

static size_t in_range(const struct ft_record *records, size_t count, uint32_t seq, uint32_t width)
{
	size_t i = 0;

	while (i < count && records[i].seq - seq < width)
		i++;
	return i;
}

const struct run_finder portable_runs = { .in_sequence = in_sequence, .in_range = in_range };

const struct run_finder *vector_runs(void)
{
#if defined(__x86_64__)
	if (__builtin_cpu_supports("avx2"))
		return &avx2_runs;
#endif
	return &portable_runs;
}
