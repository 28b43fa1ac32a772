// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/common.h"
#include "render/check_table.h"

static void put_amount(struct table *table, const struct requirement *requirement, double amount)
{
	if (requirement->name || isnan(amount))
		table_real(table, amount);
	else
		table_uint(table, (uint64_t)amount);
}

int write_findings(FILE *out, enum table_format format, const struct requirement *requirements,
		   const struct finding *findings, size_t count)
{
	static const char *const verdicts[] = { [OUTCOME_HOLDS] = "holds",
						[OUTCOME_BROKEN] = "broken",
						[OUTCOME_UNPROVEN] = "unproven" };
	static const struct table_column columns[] = {
		{ "bound", 0 },	  { "value", 3 },   { "limit", 3 }, { "unit", 0 },
		{ "samples", 0 }, { "verdict", 0 }, { "doubt", 0 },
	};
	struct table *table = table_begin(out, format, columns, ARRAY_SIZE(columns));

	if (!table)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		const struct finding *finding = &findings[i];
		char doubt[128];

		table_text(table, requirements[i].text);
		put_amount(table, &requirements[i], finding->value);
		put_amount(table, &requirements[i], finding->limit);
		table_text(table, finding->unit);
		table_uint(table, finding->samples);
		table_text(table, verdicts[finding->outcome]);
		snprintf(doubt, sizeof(doubt), "%s%s", finding->doubts_baseline ? "baseline: " : "",
			 finding->doubt ?: "");
		table_text(table, finding->doubt ? doubt : NULL);
	}
	return table_end(table);
}
