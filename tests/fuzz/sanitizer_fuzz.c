// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sanitizer must agree with the model. Random records would never be in sequence, so after
 * two bytes of settings each four bytes say how some records differ from the ones before.
 */
#include <assert.h>
#include <string.h>

#include "base/common.h"
#include "core/byte_order.h"
#include "support/sanitizer_model.h"

#define MAX_RECORDS 5000

static struct ft_record ours[MAX_RECORDS], models[MAX_RECORDS];

/* Half the values give @usual, and the others are of any size and either sign. */
static uint64_t step(uint8_t byte, uint64_t usual)
{
	uint64_t size = (uint64_t)(byte & 7) << (byte >> 3 & 7) * (byte >> 3 & 7) * 2 / 3;

	return byte < 128 ? usual : byte & 64 ? -size : size;
}

static size_t decode(const uint8_t *data, size_t size)
{
	static const uint8_t events[] = { 104, 100, 106, 208, 209, 190, 199, 255 };
	static const uint8_t cpus[] = { 0, 0, 1, 255 };
	uint64_t time = (1ULL << 32) - 5000;
	uint32_t seq = UINT32_MAX - 100;
	size_t count = 0;

	for (; size >= 4; data += 4, size -= 4) {
		size_t repeats = data[3] < 192 ? 1 : (data[3] - 191) * (data[3] < 252 ? 1 : 16);
		uint8_t event = events[data[0] & 7];

		for (size_t i = 0; i < repeats && count < MAX_RECORDS; i++) {
			uint64_t own = time + step(data[1], 100);

			seq += i && data[3] & 1 ? 1 : step(data[2], 1);
			time = data[0] & 0x80 || event == 208 ? time + 1 : own;
			ours[count++] = (struct ft_record){
				.stamp = ft_make_stamp(event == 208 ? step(data[1], data[1]) : own,
						       data[0] >> 5 & 3),
				.seq = seq,
				.cpu = cpus[data[0] >> 3 & 3],
				.event = event,
			};
		}
	}
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const double rates[] = { 0, 0.024, 1, 1.1, 2, 2.6, 4, 1000 };
	struct sanitizer_counters got, expected;
	struct sanitizer_settings settings;
	size_t count;

	if (size < 2)
		return 0;
	settings = (struct sanitizer_settings){ .cycles_per_ns = rates[data[0] & 7],
						.ties_in_order = data[0] & 8,
						.foreign = data[0] & 16,
						.scalar_only = data[0] & 32 };
	count = decode(data + 2, size - 2);
	memcpy(models, ours, count * sizeof(*ours));
	expected = model_clean(&settings, models, count);
	if (settings.foreign) {
		ft_records_to_foreign(ours, ours, count);
		ft_records_to_foreign(models, models, count);
	}
	got = checked_clean(&settings, ours, count, 1 + (size_t)data[1] * data[1]);
	assert(!memcmp(ours, models, count * sizeof(*ours)));
	assert(!memcmp(&got, &expected, sizeof(got)));
	return 0;
}
