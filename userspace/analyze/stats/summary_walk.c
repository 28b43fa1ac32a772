// SPDX-License-Identifier: GPL-2.0-only
#include "analyze/stats/summary.h"
#include "base/random.h"

/*
 * --equalize draws by selection sampling: each of a row's sorted values is taken with the chance
 * to_draw / to_come. Every walk starts from the same seed, and so draws the same samples.
 */
struct walk {
	struct summary *summary;
	value_visitor *visit;
	void *context;
	struct summary_row *row;
	uint64_t random, to_draw, to_come;
};

/*
 * The seed comes from the row's names, so that neither threads nor the order of the inputs change a
 * draw.
 */
static uint64_t seed_for(const struct summary *summary, const struct summary_row *row)
{
	uint64_t state = summary->options.seed;

	state = random_stir(random_next(&state), row->overhead);
	for (size_t i = 0; i < summary->options.key_count; i++)
		state = random_stir(state, row->group[i] ? row->group[i] : "");
	return state;
}

static uint64_t draw(struct walk *walk, uint64_t count)
{
	uint64_t before = walk->to_draw;

	for (; count && walk->to_draw; count--, walk->to_come--) {
		double chance = random_fraction(&walk->random);

		walk->to_draw -= chance * (double)walk->to_come < (double)walk->to_draw;
	}
	return before - walk->to_draw;
}

static void walk_entry(void *context, const struct tally_entry *entry)
{
	struct walk *walk = context;
	struct summary_row *row = walk->summary->by_id[entry->row];
	uint64_t count = entry->count;

	if (row != walk->row) {
		walk->row = row;
		walk->random = seed_for(walk->summary, row);
		walk->to_draw = row->samples;
		walk->to_come = row->verdicts[VERDICT_KEPT];
	}
	if (row->samples < row->verdicts[VERDICT_KEPT])
		count = draw(walk, count);
	if (count)
		walk->visit(walk->context, row, entry->value, count);
}

int summary_walk(struct summary *summary, value_visitor *visit, void *context)
{
	struct walk walk = { .summary = summary, .visit = visit, .context = context };

	return tally_walk(&summary->tally, walk_entry, &walk);
}
