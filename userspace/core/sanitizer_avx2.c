// SPDX-License-Identifier: GPL-2.0-only
/* The runs of sanitizer_runs.h, eight records at a time. */
#include "core/sanitizer_runs.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define LANES 8
#define ALL_LANES 0xff

/* The four 32-bit words of eight records. */
struct columns {
	__m256i time_low;
	__m256i time_high; /* with the pid above it */
	__m256i seq;
	__m256i tags; /* cpu, event, flags and padding */
};

static inline AVX2 __m256i load_halves(const struct ft_record *low)
{
	return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)low)),
				       _mm_loadu_si128((const void *)(low + LANES / 2)), 1);
}

static inline AVX2 struct columns load_columns(const struct ft_record *records)
{
	__m256i a = load_halves(records), b = load_halves(records + 1);
	__m256i c = load_halves(records + 2), d = load_halves(records + 3);
	__m256i stamps_ab = _mm256_unpacklo_epi32(a, b), rest_ab = _mm256_unpackhi_epi32(a, b);
	__m256i stamps_cd = _mm256_unpacklo_epi32(c, d), rest_cd = _mm256_unpackhi_epi32(c, d);

	return (struct columns){ _mm256_unpacklo_epi64(stamps_ab, stamps_cd),
				 _mm256_unpackhi_epi64(stamps_ab, stamps_cd),
				 _mm256_unpacklo_epi64(rest_ab, rest_cd),
				 _mm256_unpackhi_epi64(rest_ab, rest_cd) };
}

static inline AVX2 __m256i all(uint32_t value)
{
	return _mm256_set1_epi32((int)value);
}

static inline AVX2 __m256i equal(__m256i a, __m256i b)
{
	return _mm256_cmpeq_epi32(a, b);
}

static inline AVX2 __m256i larger(__m256i a, __m256i b)
{
	return _mm256_max_epu32(a, b);
}

static inline AVX2 unsigned int lane_bits(__m256i mask)
{
	return _mm256_movemask_ps(_mm256_castsi256_ps(mask));
}

static AVX2 size_t in_sequence(const struct ft_record *records, size_t count, uint32_t seq)
{
	__m256i expected = _mm256_add_epi32(all(seq), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
	size_t i = 0;

	for (; i + LANES <= count; i += LANES) {
		unsigned int good = lane_bits(equal(load_columns(records + i).seq, expected));

		if (good != ALL_LANES)
			return i + __builtin_ctz(~good);
		expected = _mm256_add_epi32(expected, all(LANES));
	}
	return i + portable_runs.in_sequence(records + i, count - i, seq + i);
}

/* How far each of eight records is past @seq, in no useful order. */
static inline AVX2 __m256i distances(const struct ft_record *records, __m256i seq)
{
	const __m256i *pairs = (const void *)records;
	__m256i low =
		_mm256_unpackhi_epi32(_mm256_loadu_si256(pairs), _mm256_loadu_si256(pairs + 1));
	__m256i high =
		_mm256_unpackhi_epi32(_mm256_loadu_si256(pairs + 2), _mm256_loadu_si256(pairs + 3));

	return _mm256_sub_epi32(_mm256_unpacklo_epi64(low, high), seq);
}

static AVX2 size_t in_range(const struct ft_record *records, size_t count, uint32_t seq,
			    uint32_t width)
{
	const size_t step = (size_t)2 * LANES;
	__m256i limit = all(width - 1);
	size_t i = 0;

	for (; width && i + step <= count; i += step) {
		__m256i furthest = larger(distances(records + i, all(seq)),
					  distances(records + i + LANES, all(seq)));

		if (lane_bits(equal(larger(furthest, limit), limit)) != ALL_LANES)
			break;
	}
	return i + portable_runs.in_range(records + i, count - i, seq, width);
}

/* Each lane gets the largest value up to and including its own. */
static inline AVX2 __m256i running_max(__m256i values)
{
	values = larger(values, _mm256_slli_si256(values, 4));
	values = larger(values, _mm256_slli_si256(values, 8));
	return larger(values, _mm256_permutevar8x32_epi32(
				      values, _mm256_setr_epi32(0, 1, 2, 3, 3, 3, 3, 3)));
}

/* Each lane gets the value of the one before. @carry takes the last lane to the next call. */
static inline AVX2 __m256i preceding(__m256i values, __m256i *carry)
{
	__m256i rotated =
		_mm256_permutevar8x32_epi32(values, _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
	__m256i shifted = _mm256_blend_epi32(rotated, *carry, 1);

	*carry = rotated;
	return shifted;
}

/* Times are compared in their low 32 bits, so a run also ends where the higher ones change. */
static AVX2 size_t quiet(const struct ft_record *records, size_t count, struct quiet_run *run)
{
	const __m256i zero = all(0), cpu = all(run->cpu), time_high = all(run->time >> 32);
	const __m256i shift = all(run->cycles_shift);
	const __m256i too_long = all(UINT32_MAX << (31 - run->cycles_shift));
	__m256i latest = all(run->time), cycles_carry = zero, rule_3_events = zero;
	size_t i = 0;

	for (; i + LANES <= count; i += LANES) {
		struct columns in = load_columns(records + i);
		__m256i event = _mm256_srli_epi32(in.tags, 8) & all(0xff);
		__m256i timed = _mm256_cmpgt_epi32(all(FIRST_UNTIMED_EVENT), event) &
				~equal(event, all(FT_SEND_RESCHED));
		__m256i is_latency = equal(event, all(FT_RELEASE_LATENCY));
		__m256i latency = in.time_low & is_latency, time_carry = latest;
		__m256i highest = running_max(in.time_low & timed);
		__m256i upto = larger(highest, latest);
		__m256i step = _mm256_sub_epi32(upto, preceding(upto, &time_carry));
		/* A latency's cycles right after it, and one more (timed is -1) for rising. */
		__m256i least = _mm256_sub_epi32(
			preceding(_mm256_sllv_epi32(latency, shift), &cycles_carry), timed);
		__m256i high = (in.time_high ^ (time_high & timed)) & (timed | is_latency);
		__m256i faults = (larger(step, least) ^ step) | (high & all(0xffff)) |
				 (latency & too_long) | ((in.tags & all(0xff)) ^ cpu);

		if (!_mm256_testz_si256(faults, faults))
			break;
		latest = larger(latest, _mm256_permutevar8x32_epi32(highest, all(LANES - 1)));
		rule_3_events |= is_latency | equal(event, all(FT_SCHED));
	}
	run->has_rule_3_events = lane_bits(rule_3_events) != 0;
	return i;
}

const struct run_finder avx2_runs = { in_sequence, in_range, quiet };
#endif
