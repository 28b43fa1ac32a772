// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "sql/extremes.h"
#include "base/common.h"

/* A leaf covers 16 rows, so the tree takes 2 to 4 bytes a row. */
#define LEAF_SHIFT 4

struct sql_extremes {
	size_t leaves; /* This is a power of two, and also the number of the first leaf. */
	struct sql_range nodes[]; /* The root is node 1. The children of n are 2n and 2n + 1. */
};

struct sql_extremes *sql_extremes_build(const struct sql_rows *rows, const uint32_t *list,
					const struct sql_column *column)
{
	struct sql_extremes *tree;
	size_t leaves = 1;

	while (leaves << LEAF_SHIFT < rows->count)
		leaves *= 2;
	tree = malloc(sizeof(*tree) + 2 * leaves * sizeof(*tree->nodes));
	if (!tree)
		return NULL;
	tree->leaves = leaves;
	for (size_t node = 0; node < 2 * leaves; node++)
		tree->nodes[node] = (struct sql_range){ INT64_MAX, INT64_MIN };
	for (size_t i = 0; i < rows->count; i++) {
		struct sql_value value = column->read(rows->data, list ? list[i] : i);
		struct sql_range *leaf = &tree->nodes[leaves + (i >> LEAF_SHIFT)];

		if (value.type == SQL_NULL)
			continue;
		leaf->low = MIN(leaf->low, value.integer);
		leaf->high = MAX(leaf->high, value.integer);
	}
	for (size_t node = leaves - 1; node; node--) {
		const struct sql_range *children = &tree->nodes[2 * node];

		tree->nodes[node].low = MIN(children[0].low, children[1].low);
		tree->nodes[node].high = MAX(children[0].high, children[1].high);
	}
	return tree;
}

/* Climbs while whole nodes can be dropped, and descends into a node that may have a wanted row. */
void sql_extremes_skip(const struct sql_extremes *tree, struct sql_range wanted,
		       struct sql_candidates *candidates, bool from_back)
{
	for (int height = 0; height >= 0 && candidates->first < candidates->end;) {
		const int shift = LEAF_SHIFT + height;
		const size_t block = (from_back ? candidates->end - 1 : candidates->first) >> shift;
		const struct sql_range *node = &tree->nodes[(tree->leaves >> height) + block];

		if (node->high >= wanted.low && node->low <= wanted.high) {
			height--;
			continue;
		}
		if (from_back)
			candidates->end = MAX(candidates->first, block << shift);
		else
			candidates->first = MIN(candidates->end, (block + 1) << shift);
		height++;
	}
}
