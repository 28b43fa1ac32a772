// SPDX-License-Identifier: GPL-2.0-only
/* Quiet runs on ARM, four records at a time. */
#include "core/sanitizer_runs.h"

#if HAS_NEON_RUNS
#include <arm_neon.h>
#include <sys/auxv.h>

#if defined(__aarch64__)
#define VECTOR_CODE
#define NEON_HWCAP HWCAP_ASIMD
#else
#define VECTOR_CODE __attribute__((target("fpu=neon")))
#define NEON_HWCAP HWCAP_ARM_NEON
#endif

#define LANES 4
#include "core/sanitizer_quiet.h"

static inline VECTOR_CODE struct columns load_columns(const struct ft_record *records)
{
	uint32x4x4_t words = vld4q_u32((const void *)records);

	return (struct columns){ words.val[0], words.val[1], words.val[2], words.val[3] };
}

static inline VECTOR_CODE bool any(lanes values)
{
	return vget_lane_u64(vreinterpret_u64_u16(vqmovn_u32(values)), 0) != 0;
}

static inline VECTOR_CODE lanes larger(lanes a, lanes b)
{
	return vmaxq_u32(a, b);
}

static inline VECTOR_CODE lanes running_max(lanes values)
{
	values = larger(values, vextq_u32(all(0), values, 3));
	return larger(values, vextq_u32(all(0), values, 2));
}

static inline VECTOR_CODE lanes preceding(lanes values, lanes earlier)
{
	return vextq_u32(earlier, values, 3);
}

static inline VECTOR_CODE lanes last_in_all(lanes values)
{
	return vdupq_lane_u32(vget_high_u32(values), 1);
}

const struct run_finder *vector_runs(void)
{
	static const struct run_finder neon_runs = { portable_copy, portable_in_sequence,
						     portable_in_range, quiet };

	return getauxval(AT_HWCAP) & NEON_HWCAP ? &neon_runs : &portable_runs;
}
#endif
