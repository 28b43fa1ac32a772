// SPDX-License-Identifier: GPL-2.0-only
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"

/* clang-format off */
#define ONES(p) p "0" p "1" p "2" p "3" p "4" p "5" p "6" p "7" p "8" p "9"
#define TENS(p) ONES(p "0") ONES(p "1") ONES(p "2") ONES(p "3") ONES(p "4") \
		ONES(p "5") ONES(p "6") ONES(p "7") ONES(p "8") ONES(p "9")
#define HUNDREDS(p) TENS(p "0") TENS(p "1") TENS(p "2") TENS(p "3") TENS(p "4") \
		    TENS(p "5") TENS(p "6") TENS(p "7") TENS(p "8") TENS(p "9")

const char decimal_quads[40001] =
	HUNDREDS("0") HUNDREDS("1") HUNDREDS("2") HUNDREDS("3") HUNDREDS("4")
	HUNDREDS("5") HUNDREDS("6") HUNDREDS("7") HUNDREDS("8") HUNDREDS("9");
/* clang-format on */

const uint64_t decimal_powers[DECIMAL_MAX_DIGITS] = {
	1ULL,
	10ULL,
	100ULL,
	1000ULL,
	10000ULL,
	100000ULL,
	1000000ULL,
	10000000ULL,
	100000000ULL,
	1000000000ULL,
	10000000000ULL,
	100000000000ULL,
	1000000000000ULL,
	10000000000000ULL,
	100000000000000ULL,
	1000000000000000ULL,
	10000000000000000ULL,
	100000000000000000ULL,
	1000000000000000000ULL,
	10000000000000000000ULL,
};

char *decimal_put_negative(char *out, int64_t value)
{
	*out = '-';
	return decimal_put(out + 1, -(uint64_t)value);
}

static char *put_thousandths(char *out, uint64_t thousandths)
{
	unsigned int rest = thousandths % 1000;

	out = decimal_put(out, thousandths / 1000);
	if (rest)
		*out++ = '.';
	for (; rest; rest = rest % 100 * 10)
		*out++ = (char)('0' + rest / 100);
	return out;
}

char *decimal_put_real(char *out, double value)
{
	double thousandths = round(fabs(value) * 1000);
	int length = 0;

	/* Most values are whole nanoseconds given in microseconds, which need no printf(). */
	if (thousandths < 1e15 && thousandths / 1000 == fabs(value)) {
		if (value < 0)
			*out++ = '-';
		return put_thousandths(out, (uint64_t)thousandths);
	}
	for (int digits = DBL_DIG; digits <= DBL_DIG + 2; digits++) {
		length = snprintf(out, DECIMAL_REAL_SIZE, "%.*g", digits, value);
		if (strtod(out, NULL) == value)
			break;
	}
	return out + length;
}

char *decimal_put_tenths(char *out, double value)
{
	/* The wider type holds the product exactly, so it is rounded only once. */
	uint64_t tenths = llrintl(10.0L * fabs(value));

	if (signbit(value))
		*out++ = '-';
	out = decimal_put(out, tenths / 10);
	*out++ = '.';
	*out++ = (char)('0' + tenths % 10);
	return out;
}
