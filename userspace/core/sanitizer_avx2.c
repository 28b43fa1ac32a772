// SPDX-License-Identifier: GPL-2.0-only
/* The runs of sanitizer_runs.h on x86, eight records at a time. */
#include "core/sanitizer_runs.h"

#if HAS_AVX2_RUNS
#include <immintrin.h>

#define LANES 8
#define VECTOR_CODE __attribute__((target("avx2")))
#include "core/sanitizer_quiet.h"

static inline VECTOR_CODE __m256i load_halves(const struct ft_record *low)
{
	return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)low)),
				       _mm_loadu_si128((const void *)(low + LANES / 2)), 1);
}

static inline VECTOR_CODE struct columns load_columns(const struct ft_record *records)
{
	__m256i a = load_halves(records), b = load_halves(records + 1);
	__m256i c = load_halves(records + 2), d = load_halves(records + 3);
	__m256i stamps_ab = _mm256_unpacklo_epi32(a, b), rest_ab = _mm256_unpackhi_epi32(a, b);
	__m256i stamps_cd = _mm256_unpacklo_epi32(c, d), rest_cd = _mm256_unpackhi_epi32(c, d);

	return (struct columns){ (lanes)_mm256_unpacklo_epi64(stamps_ab, stamps_cd),
				 (lanes)_mm256_unpackhi_epi64(stamps_ab, stamps_cd),
				 (lanes)_mm256_unpacklo_epi64(rest_ab, rest_cd),
				 (lanes)_mm256_unpackhi_epi64(rest_ab, rest_cd) };
}

static inline VECTOR_CODE bool any(lanes values)
{
	return !_mm256_testz_si256((__m256i)values, (__m256i)values);
}

static inline VECTOR_CODE lanes larger(lanes a, lanes b)
{
	return (lanes)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

static inline VECTOR_CODE lanes pick(lanes values, lanes indexes)
{
	return (lanes)_mm256_permutevar8x32_epi32((__m256i)values, (__m256i)indexes);
}

static inline VECTOR_CODE lanes running_max(lanes values)
{
	values = larger(values, (lanes)_mm256_slli_si256((__m256i)values, 4));
	values = larger(values, (lanes)_mm256_slli_si256((__m256i)values, 8));
	return larger(values, pick(values, (lanes){ 0, 1, 2, 3, 3, 3, 3, 3 }));
}

static inline VECTOR_CODE lanes preceding(lanes values, lanes earlier)
{
	return pick((lanes)_mm256_blend_epi32((__m256i)values, (__m256i)earlier, 1 << (LANES - 1)),
		    (lanes){ 7, 0, 1, 2, 3, 4, 5, 6 });
}

static inline VECTOR_CODE lanes last_in_all(lanes values)
{
	return pick(values, all(LANES - 1));
}

static VECTOR_CODE size_t in_sequence(const struct ft_record *records, size_t count, uint32_t seq)
{
	lanes expected = (lanes){ 0, 1, 2, 3, 4, 5, 6, 7 } + seq;
	size_t i = 0;

	for (; i + LANES <= count; i += LANES) {
		unsigned int good =
			_mm256_movemask_ps((__m256)(load_columns(records + i).seq == expected));

		if (good != (1U << LANES) - 1)
			return i + __builtin_ctz(~good);
		expected += LANES;
	}
	return i + portable_in_sequence(records + i, count - i, seq + i);
}

/* The sequence numbers of eight records: those at even places, and then the others. */
static inline VECTOR_CODE lanes numbers(const struct ft_record *records)
{
	const __m256i *pairs = (const void *)records;
	__m256i low =
		_mm256_unpackhi_epi32(_mm256_loadu_si256(pairs), _mm256_loadu_si256(pairs + 1));
	__m256i high =
		_mm256_unpackhi_epi32(_mm256_loadu_si256(pairs + 2), _mm256_loadu_si256(pairs + 3));

	return (lanes)_mm256_unpacklo_epi64(low, high);
}

static VECTOR_CODE void copy(struct ft_record *to, const struct ft_record *from, size_t groups,
			     uint8_t *breaks)
{
	for (size_t i = 0; i < groups; i++, from += LANES, to += LANES) {
		lanes in_step = (lanes)(numbers(from) + 1 == numbers(from + 1));

		breaks[i] = ~_mm256_movemask_ps(
			(__m256)pick(in_step, (lanes){ 0, 4, 1, 5, 2, 6, 3, 7 }));
		for (size_t j = 0; j < LANES; j += 2)
			_mm256_storeu_si256((void *)(to + j),
					    _mm256_loadu_si256((const void *)(from + j)));
	}
}

static VECTOR_CODE size_t in_range(const struct ft_record *records, size_t count, uint32_t seq,
				   uint32_t width)
{
	const size_t step = (size_t)2 * LANES;
	const lanes limit = all(width - 1);
	size_t i = 0;

	for (; width && i + step <= count; i += step) {
		lanes furthest =
			larger(numbers(records + i) - seq, numbers(records + i + LANES) - seq);

		if (any(larger(furthest, limit) ^ limit))
			break;
	}
	return i + portable_in_range(records + i, count - i, seq, width);
}

const struct run_finder *vector_runs(void)
{
	static const struct run_finder avx2_runs = { copy, in_sequence, in_range, quiet };

	return __builtin_cpu_supports("avx2") ? &avx2_runs : &portable_runs;
}
#endif
