/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The counter that LITMUS^RT stamps its records with, as seen from user space. Where a program
 * cannot read it, its rate stays unknown and is never guessed.
 */
#pragma once

#include "core/clock.h"

/* False where user space cannot read the counter. */
bool cycle_clock_anchor(struct clock_anchor *anchor);

/* Measures the rate, which takes a moment, and leaves it 0 where that cannot be done. */
void cycle_clock_measure(struct trace_clock *clock);

/* ARMv7's counter is narrower than a timestamp. */
unsigned int cycle_clock_bits(void);
