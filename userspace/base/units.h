/* SPDX-License-Identifier: GPL-2.0-only */
/* Quantities as users type them. Each parser returns 0 or -EINVAL, and prints nothing. */
#ifndef PREEN_BASE_UNITS_H
#define PREEN_BASE_UNITS_H

#include <sched.h>
#include <stdint.h>

/* Decimal digits and nothing else. */
int parse_count(const char *text, uint64_t max, uint64_t *count);
/* A plain decimal number, at least 0: no nan, inf, hexadecimal or decimal comma. */
int parse_number(const char *text, double *number);
/* 50us, 1.5s, 10m, 2h: above zero, and the unit is required. */
int parse_duration(const char *text, int64_t *ns);
/* 4096, 512K, 1.5GiB: above zero, in powers of 1024. */
int parse_size(const char *text, uint64_t *bytes);
/* 2.6GHz, 24MHz: above zero, and the unit is required. */
int parse_rate(const char *text, double *hz);
/* 0,2-5 */
int parse_cpu_list(const char *text, cpu_set_t *cpus);

struct short_text {
	char text[24];
};

/* For people: "12.5 MiB", "1.2 s". */
struct short_text format_size(uint64_t bytes);
struct short_text format_duration(double ns);

#endif
