// SPDX-License-Identifier: GPL-2.0-only
#include "core/sanitizer_runs.h"

size_t portable_in_sequence(const struct ft_record *records, size_t count, uint32_t seq)
{
	size_t i = 0;

	while (i < count && records[i].seq == seq++)
		i++;
	return i;
}

size_t portable_in_range(const struct ft_record *records, size_t count, uint32_t seq,
			 uint32_t width)
{
	size_t i = 0;

	while (i < count && records[i].seq - seq < width)
		i++;
	return i;
}

const struct run_finder portable_runs = { portable_in_sequence, portable_in_range, NULL };

#if !HAS_AVX2_RUNS && !HAS_NEON_RUNS
const struct run_finder *vector_runs(void)
{
	return &portable_runs;
}
#endif
