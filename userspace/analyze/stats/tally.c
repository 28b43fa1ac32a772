// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "analyze/stats/tally.h"
#include "base/message.h"

#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)
#define VALUE_PLACES 6
#define ROW_PLACES 3

int tally_init(struct tally *tally, struct spill_file *file, size_t capacity)
{
	*tally = (struct tally){ .file = file, .capacity = capacity };
	tally->entries = malloc(capacity * sizeof(*tally->entries));
	tally->scratch = malloc(capacity * sizeof(*tally->entries));
	return tally->entries && tally->scratch ? 0 : fail_errno(ENOMEM, "counting samples");
}

void tally_free(struct tally *tally)
{
	free(tally->entries);
	free(tally->scratch);
	free(tally->pieces.items);
}

void tally_clear(struct tally *tally)
{
	tally->count = tally->sorted = tally->pieces.count = 0;
}

/* Doubles that are not negative sort like their bits. */
static uint64_t bits_of(const struct tally_entry *entry)
{
	uint64_t bits;

	memcpy(&bits, &entry->value, sizeof(bits));
	return bits;
}

static unsigned int digit_of(const struct tally_entry *entry, unsigned int place)
{
	if (place >= VALUE_PLACES)
		return entry->row >> (place - VALUE_PLACES) * DIGIT_BITS & (DIGITS - 1);
	return bits_of(entry) >> place * DIGIT_BITS & (DIGITS - 1);
}

/* One pass of a radix sort. It is skipped where all entries have the same digit. */
static void sort_by_place(struct tally *tally, unsigned int place)
{
	struct tally_entry *from = tally->entries, *to = tally->scratch;
	uint32_t starts[DIGITS] = { 0 }, total = 0;

	for (size_t i = 0; i < tally->count; i++)
		starts[digit_of(&from[i], place)]++;
	if (starts[digit_of(from, place)] == tally->count)
		return;
	for (unsigned int digit = 0; digit < DIGITS; digit++) {
		uint32_t count = starts[digit];

		starts[digit] = total;
		total += count;
	}
	for (size_t i = 0; i < tally->count; i++)
		to[starts[digit_of(&from[i], place)]++] = from[i];
	tally->entries = to;
	tally->scratch = from;
}

static bool can_join(const struct tally_entry *a, const struct tally_entry *b)
{
	return a->value == b->value && a->row == b->row && a->count <= UINT32_MAX - b->count;
}

static void sort_and_join(struct tally *tally)
{
	struct tally_entry *last;

	if (tally->sorted == tally->count)
		return;
	for (unsigned int place = 0; place < VALUE_PLACES + ROW_PLACES; place++)
		sort_by_place(tally, place);
	last = tally->entries;
	for (size_t i = 1; i < tally->count; i++) {
		if (can_join(last, &tally->entries[i]))
			last->count += tally->entries[i].count;
		else
			*++last = tally->entries[i];
	}
	tally->sorted = tally->count = last + 1 - tally->entries;
}

static int spill(struct tally *tally)
{
	size_t size = tally->count * sizeof(*tally->entries);

	tally->count = tally->sorted = 0;
	return spill_write(tally->file, &tally->pieces, tally->entries, size);
}

int tally_add(struct tally *tally, struct tally_entry entry)
{
	tally->entries[tally->count++] = entry;
	if (tally->count < tally->capacity)
		return 0;
	sort_and_join(tally);
	return tally->count > tally->capacity / 2 ? spill(tally) : 0;
}

int tally_absorb(struct tally *tally, struct tally *from)
{
	int err = 0;

	for (size_t i = 0; i < from->pieces.count && !err; i++)
		err = array_add(&tally->pieces, from->pieces.items[i]);
	for (size_t i = 0; i < from->count && !err; i++)
		err = tally_add(tally, from->entries[i]);
	tally_clear(from);
	return err;
}

/* The 32 bits of the row, and then the 64 of the value. */
static struct merge_key key_of(const void *row)
{
	const struct tally_entry *entry = row;

	return (struct merge_key){ (uint64_t)entry->row << 32 | bits_of(entry) >> 32,
				   (uint32_t)bits_of(entry) };
}

int tally_walk(struct tally *tally, void (*visit)(void *context, const struct tally_entry *entry),
	       void *context)
{
	struct spill_reader reader = { .file = tally->file,
				       .row_size = sizeof(struct tally_entry),
				       .key_of = key_of };
	int err;

	sort_and_join(tally);
	err = tally->pieces.count ? spill(tally) : 0;
	for (size_t i = 0; i < tally->count; i++)
		visit(context, &tally->entries[i]);
	if (err || !tally->pieces.count)
		return err;
	spill_reader_open(&reader, &tally->pieces);
	for (const struct tally_entry *entry; (entry = spill_reader_next(&reader));)
		visit(context, entry);
	return spill_reader_close(&reader);
}
