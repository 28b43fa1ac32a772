// SPDX-License-Identifier: GPL-2.0-only
#include "support/hostile_trace.h"
#include "support/trace_generator.h"

#define PICK(random, ...)                                  \
	(((const uint32_t[]){ __VA_ARGS__ })[trace_random( \
		random, sizeof((const uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t))])

/* One in how many records has a fault. */
static uint32_t pick_rarity(uint64_t *random)
{
	return PICK(random, 2, 10, 100, 1000, 1000, UINT32_MAX, UINT32_MAX);
}

static bool strikes(uint64_t *random, uint32_t rarity)
{
	return trace_random(random, rarity) == 0;
}

static void hostile_events(uint64_t *random, struct ft_record *records, size_t count)
{
	uint32_t cpus = PICK(random, 1, 1, 1, 2, 4, 16, 255), pids = PICK(random, 1, 4, 60000);
	uint32_t stranger = pick_rarity(random), odd = pick_rarity(random);
	uint32_t bound = PICK(random, 2, 8, 8, 200), latency = PICK(random, 2, 12, 12, 200);

	for (size_t i = 0; i < count; i++) {
		uint32_t event = PICK(random, 101, 102, 103, 104, 105, 107, 30, 192, 209);

		if (strikes(random, bound))
			event = PICK(random, 100, 100, 106);
		else if (strikes(random, latency) &&
			 (latency == 2 || !i || records[i - 1].event != 208))
			event = 208;
		else if (strikes(random, odd))
			event = PICK(random, 190, 190, 191, 199, 200, 255);
		else if (event == 209 && i && records[i - 1].event == 208)
			event = 106;
		records[i] = (struct ft_record){
			.stamp = ft_make_stamp(0, trace_random(random, pids)),
			.cpu = strikes(random, stranger) ? 254 : trace_random(random, cpus),
			.event = event,
			.flags = ft_make_flags(trace_random(random, 3), trace_random(random, 2)),
			.padding = trace_random(random, 256),
		};
	}
}

static void hostile_times(uint64_t *random, struct ft_record *records, size_t count)
{
	uint32_t step = PICK(random, 2, 30, 1000, 1000, 1U << 24), tie = pick_rarity(random);
	uint32_t outlier = pick_rarity(random), jump = pick_rarity(random);
	uint32_t long_latency = pick_rarity(random);
	uint64_t now = (1ULL << PICK(random, 20, 31, 32, 40, 48)) - 1000 * (uint64_t)step;

	for (size_t i = 0; i < count; i++) {
		uint64_t time = now +=
			strikes(random, tie) ? 0 : step / 2 + trace_random(random, step);

		if (strikes(random, outlier))
			time += (uint64_t)trace_random(random, 8 * step) - 4 * (uint64_t)step;
		if (strikes(random, jump))
			now -= trace_random(random, 20 * step);
		if (records[i].event == 208)
			time = trace_random(random, step / 8 + 1);
		if (records[i].event == 208 && strikes(random, long_latency))
			time = (uint64_t)trace_random(random, step)
			       << PICK(random, 0, 1, 3, 30, 32);
		records[i].stamp = ft_make_stamp(time, ft_pid(&records[i]));
	}
}

static void hostile_order(uint64_t *random, struct ft_record *records, size_t count)
{
	uint32_t seq = PICK(random, 0, 1U << 31, 12345) - trace_random(random, 1000);
	uint32_t hole = pick_rarity(random), swap = pick_rarity(random);
	uint32_t wild = pick_rarity(random), reach = PICK(random, 2, 5, 30, 1100);

	for (size_t i = 0; i < count; i++) {
		if (strikes(random, hole))
			seq += PICK(random, 1, 1, 2, 5, 6, 7, 500, 1023, 1024, -1U, -3U);
		records[i].seq = seq++;
		if (strikes(random, wild) && strikes(random, 4))
			records[i].seq += PICK(random, -1U, 1, 2000, 1U << 31, 1U << 30);
	}
	for (size_t i = 0; i < count; i++) {
		size_t other = i + trace_random(random, reach);

		if (other < count && strikes(random, swap)) {
			struct ft_record record = records[i];

			records[i] = records[other];
			records[other] = record;
		}
	}
}

/* One CPU in perfect sequence, where a vector path runs long between faults that are subtle. */
static void nearly_quiet(uint64_t *random, struct ft_record *records, size_t count)
{
	uint64_t now = (1ULL << 32) - 100000;

	for (size_t i = 0; i < count; i++) {
		uint32_t event = strikes(random, 25) ? PICK(random, 100, 100, 106) : 104;
		uint64_t time = now += 80 + trace_random(random, 40);

		if (strikes(random, 60))
			now -= trace_random(random, 4000);
		if (strikes(random, 25)) {
			event = 208;
			time = PICK(random, 5, 40, 40, 40, 40, 40, 150, 3000, 1U << 30, 1U << 31);
		}
		records[i] = (struct ft_record){ .stamp = ft_make_stamp(time, 1),
						 .seq = i,
						 .event = event };
	}
}

size_t hostile_trace(uint64_t seed, struct ft_record *records, double *cycles_per_ns)
{
	size_t count = 1 + trace_random(&seed, PICK(&seed, 20, 300, HOSTILE_RECORDS));

	*cycles_per_ns = PICK(&seed, 0, 24, 1000, 1100, 2000, 2600, 4000) / 1000.0;
	if (strikes(&seed, 5)) {
		nearly_quiet(&seed, records, HOSTILE_RECORDS);
		return HOSTILE_RECORDS;
	}
	hostile_events(&seed, records, count);
	hostile_times(&seed, records, count);
	hostile_order(&seed, records, count);
	return count;
}
