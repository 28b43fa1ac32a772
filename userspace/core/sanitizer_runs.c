// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "core/sanitizer_runs.h"

void portable_copy(struct ft_record *to, const struct ft_record *from, size_t groups,
		   uint8_t *breaks)
{
	memcpy(to, from, groups * GROUP_RECORDS * sizeof(*to));
	for (size_t i = 0; i < groups; i++, from += GROUP_RECORDS) {
		unsigned int bits = 0;

#pragma GCC unroll 8
		for (size_t j = 0; j < GROUP_RECORDS; j++)
			bits |= (from[j].seq + 1 != from[j + 1].seq) << j;
		breaks[i] = bits;
	}
}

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

const struct run_finder portable_runs = { portable_copy, portable_in_sequence, portable_in_range,
					  NULL };

#if !HAS_AVX2_RUNS && !HAS_NEON_RUNS
const struct run_finder *vector_runs(void)
{
	return &portable_runs;
}
#endif
