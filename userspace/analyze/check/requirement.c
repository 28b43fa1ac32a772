// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "analyze/check/requirement.h"
#include "base/units.h"
#include "core/task_choice.h"

static bool cut_ending(char *name, const char *ending)
{
	size_t length = strlen(name), cut = strlen(ending) + 1;

	if (length <= cut || name[length - cut] != '.' ||
	    strcasecmp(name + length - cut + 1, ending) != 0)
		return false;
	name[length - cut] = '\0';
	return true;
}

static bool cut_statistic(char *name, enum statistic *statistic)
{
	for (*statistic = 0; *statistic < STATISTICS; ++*statistic)
		if (cut_ending(name, statistic_name(*statistic)))
			return true;
	*statistic = STATISTIC_P99_9;
	return cut_ending(name, "p99.9");
}

static const char *parse_limit(struct requirement *requirement, char *text)
{
	size_t length = strlen(text);
	uint64_t count;
	int64_t ns;

	if (!requirement->name) {
		if (parse_count(text, UINT32_MAX, &count))
			return "missed takes a whole number, as in missed<=0";
		requirement->limit = (double)count;
		return count || requirement->may_equal ? NULL :
							 "no count is below 0; write missed<=0";
	}
	if (!parse_duration(text, &ns)) {
		requirement->limit = (double)ns / 1e3;
		return NULL;
	}
	requirement->is_relative = length && text[length - 1] == 'x';
	if (requirement->is_relative)
		text[length - 1] = '\0';
	if (!requirement->is_relative || parse_number(text, &requirement->limit) ||
	    requirement->limit == 0)
		return "the limit is a time with its unit, such as 20us, or a multiple of the baseline's, such as 1.1x";
	return NULL;
}

const char *requirement_parse(struct requirement *requirement, const char *text)
{
	char *name, *limit;

	*requirement = (struct requirement){ .text = text, .parts = strdup(text) };
	if (!requirement->parts)
		return "out of memory";
	limit = strrchr(requirement->parts, '<');
	if (!limit)
		return "it must say what is good with < or <=, in quotes, as in 'CXS.p99<20us'";
	*limit++ = '\0';
	requirement->may_equal = *limit == '=';
	limit += requirement->may_equal;
	name = task_split(requirement->parts, &requirement->task);
	if (requirement->task && !*requirement->task)
		return "there is no task before the colon";
	if (strcasecmp(name, "missed") != 0) {
		requirement->name = name;
		if (!cut_statistic(name, &requirement->statistic))
			return "an overhead needs one of .min, .median, .mean, .p95, .p99, .p99_9, .max and .stddev";
	}
	return parse_limit(requirement, limit + strspn(limit, " "));
}
