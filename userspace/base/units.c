// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/units.h"

struct unit {
	const char *name;
	double factor;
};

int parse_count(const char *text, uint64_t max, uint64_t *count)
{
	char *end;

	errno = 0;
	*count = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno && *count <= max ? 0 : -EINVAL;
}

static int parse_quantity(const char *text, const struct unit *units, double *value)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || *value < 0 || text + strspn(text, " 0123456789.eE+-") < end)
		return -EINVAL;
	end += strspn(end, " ");
	for (; units->name; units++) {
		if (!strcasecmp(end, units->name)) {
			*value *= units->factor;
			return isfinite(*value) ? 0 : -EINVAL;
		}
	}
	return -EINVAL;
}

/* The bound leaves room to add the result to a time or an offset. */
static int parse_whole_quantity(const char *text, const struct unit *units, uint64_t *whole)
{
	double value;

	if (parse_quantity(text, units, &value) || value < 1 || value > 0x1p62)
		return -EINVAL;
	*whole = (uint64_t)llround(value);
	return 0;
}

int parse_number(const char *text, double *number)
{
	static const struct unit none[] = { { "", 1 }, { 0 } };

	return parse_quantity(text, none, number);
}

int parse_duration(const char *text, int64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },   { "us", 1e3 },	{ "µs", 1e3 },	 { "ms", 1e6 },	   { "s", 1e9 },
		{ "m", 6e10 }, { "min", 6e10 }, { "h", 3.6e12 }, { "d", 8.64e13 }, { 0 },
	};

	return parse_whole_quantity(text, units, (uint64_t *)ns);
}

int parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	  { "B", 1 },	     { "K", 0x1p10 },
		{ "KB", 0x1p10 }, { "KiB", 0x1p10 }, { "M", 0x1p20 },
		{ "MB", 0x1p20 }, { "MiB", 0x1p20 }, { "G", 0x1p30 },
		{ "GB", 0x1p30 }, { "GiB", 0x1p30 }, { "T", 0x1p40 },
		{ "TB", 0x1p40 }, { "TiB", 0x1p40 }, { 0 },
	};

	return parse_whole_quantity(text, units, bytes);
}

int parse_rate(const char *text, double *hz)
{
	static const struct unit units[] = {
		{ "Hz", 1 }, { "kHz", 1e3 }, { "MHz", 1e6 }, { "GHz", 1e9 }, { 0 },
	};
	uint64_t whole;

	/* Rounding to whole hertz makes 1.1GHz / 1e9 the same double as "1.1". */
	if (parse_whole_quantity(text, units, &whole))
		return -EINVAL;
	*hz = (double)whole;
	return 0;
}

static const char *parse_cpu(const char *text, unsigned long *cpu)
{
	char *end;

	text += strspn(text, " ");
	*cpu = strtoul(text, &end, 10);
	return isdigit((unsigned char)*text) && *cpu < CPU_SETSIZE ? end + strspn(end, " ") : NULL;
}

int parse_cpu_list(const char *text, cpu_set_t *cpus)
{
	CPU_ZERO(cpus);
	do {
		unsigned long first, last;

		text = parse_cpu(text, &first);
		last = first;
		if (text && *text == '-')
			text = parse_cpu(text + 1, &last);
		if (!text || last < first || (*text && *text != ','))
			return -EINVAL;
		while (first <= last)
			CPU_SET(first++, cpus);
	} while (*text++);
	return 0;
}

/* Uses the largest of the ascending @units that leaves a number of at least 1. */
static struct short_text format_quantity(double value, const struct unit *units)
{
	const struct unit *unit = units;
	struct short_text out;
	char *end;

	while (unit[1].name && value >= unit[1].factor)
		unit++;
	/* Only garbage is too large for tenths. */
	if (unit == units || value >= 1e12 * unit->factor) {
		snprintf(out.text, sizeof(out.text), "%.0f %s", value / unit->factor, unit->name);
		return out;
	}
	end = decimal_put_tenths(out.text, value / unit->factor);
	stpcpy(stpcpy(end, " "), unit->name);
	return out;
}

struct short_text format_size(uint64_t bytes)
{
	static const struct unit units[] = {
		{ "B", 1 }, { "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 }, { 0 },
	};

	return format_quantity((double)bytes, units);
}

struct short_text format_duration(double ns)
{
	static const struct unit units[] = {
		{ "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { "h", 3.6e12 }, { 0 },
	};

	return format_quantity(ns, units);
}
