// SPDX-License-Identifier: GPL-2.0-only
/* Tells the user why samples were left out, or why there are none. */
#include <inttypes.h>

#include "analyze/samples/samples.h"
#include "base/message.h"

const char *verdict_meaning(enum verdict verdict)
{
	static const char *const meanings[VERDICTS] = {
		[VERDICT_NOT_RT] = "no real-time task was involved; --tasks all counts those",
		[VERDICT_INTERRUPTED] = "an interrupt came; --keep-interrupted counts those",
		[VERDICT_INCOMPLETE] = "the END is missing; it may not have been recorded",
		[VERDICT_GAP] = "records were lost after the START",
		[VERDICT_MARKED] = "the sanitizer rejected a record after the START",
		[VERDICT_BACKWARDS] =
			"the END is no later than the START; a slow clock needs --clock-rate",
		[VERDICT_IMPLAUSIBLE] =
			"cleaning found the latency too long for the records around it",
	};

	return meanings[verdict];
}

static bool all_are_empty(const struct sample_sources *all)
{
	array_for_each(source, all)
		if (source->stream ? source->stream->counters.records : source->input->size)
			return false;
	return true;
}

void note_no_samples(const struct sample_sources *all, const uint64_t verdicts[VERDICTS])
{
	enum verdict commonest = VERDICT_KEPT;

	if (verdicts[VERDICT_KEPT])
		return;
	for (int verdict = 0; verdict < VERDICTS; verdict++)
		if (verdicts[verdict] > verdicts[commonest])
			commonest = verdict;
	if (!all->count)
		note("the inputs hold a schedule and no overheads; `preen jobs' and --events WAKEUP,RESPONSE read that");
	else if (commonest != VERDICT_KEPT)
		note("there are no samples: %" PRIu64 " left out because %s", verdicts[commonest],
		     verdict_meaning(commonest));
	else if (all_are_empty(all))
		note("there are no samples: no overhead was recorded");
	else if (all->items->options->events)
		note("there are no samples: the inputs have none of %s; `preen list' shows what was recorded",
		     all->items->options->events);
	else
		note("there are no samples: no record begins one; `preen dump' shows the records");
}
