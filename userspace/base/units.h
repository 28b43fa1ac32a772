/* SPDX-License-Identifier: GPL-2.0-only */
/* Quantities as users type and read them. Each parser returns 0 or -EINVAL, and prints nothing. */
#pragma once

#include <sched.h>
#include <stdint.h>

/* Takes decimal digits and nothing else, for a value of at most @max. */
int parse_count(const char *text, uint64_t max, uint64_t *count);
/* Takes a plain decimal number of at least 0: no nan, inf, hexadecimal or decimal comma. */
int parse_number(const char *text, double *number);
/* Takes a time above zero with its unit, such as 50us, 1.5s, 10m or 2h. */
int parse_duration(const char *text, int64_t *ns);
/* Takes a size above zero, such as 4096, 512K or 1.5GiB. Every unit is a power of 1024. */
int parse_size(const char *text, uint64_t *bytes);
/* Takes a rate above zero with its unit, such as 2.6GHz or 24MHz. */
int parse_rate(const char *text, double *hz);
/* Takes numbers and ranges, such as 0,2-5. */
int parse_cpu_list(const char *text, cpu_set_t *cpus);

struct short_text {
	char text[24];
};

/* These round for people to read, as in "12.5 MiB" and "1.2 s". */
struct short_text format_size(uint64_t bytes);
struct short_text format_duration(double ns);
