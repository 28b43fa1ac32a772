// SPDX-License-Identifier: GPL-2.0-only
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/decimal.h"

const char decimal_pairs[201] = "00010203040506070809101112131415161718192021222324"
				"25262728293031323334353637383940414243444546474849"
				"50515253545556575859606162636465666768697071727374"
				"75767778798081828384858687888990919293949596979899";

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
