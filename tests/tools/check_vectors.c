// SPDX-License-Identifier: GPL-2.0-only
/* Compares the vector path with the model. It needs no library, so that it can be cross-built. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/sanitizer_runs.h"
#include "support/hostile_trace.h"
#include "support/sanitizer_model.h"

int main(void)
{
	static struct ft_record ours[HOSTILE_RECORDS], models[HOSTILE_RECORDS];

	for (uint64_t seed = 0; seed < 3000; seed++) {
		struct sanitizer_settings settings = { .ties_in_order = seed % 5 == 0 };
		size_t count = hostile_trace(seed, ours, &settings.cycles_per_ns);
		struct sanitizer_counters got, expected;

		memcpy(models, ours, count * sizeof(*ours));
		expected = model_clean(&settings, models, count);
		got = checked_clean(&settings, ours, count, HOSTILE_RECORDS);
		if (memcmp(ours, models, count * sizeof(*ours)) != 0 ||
		    memcmp(&got, &expected, sizeof(got)) != 0) {
			printf("seed %" PRIu64 " differs\n", seed);
			return 1;
		}
	}
	puts(vector_runs()->quiet ? "vectors agree" : "no vectors");
	return 0;
}
