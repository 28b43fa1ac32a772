/* SPDX-License-Identifier: GPL-2.0-only */
/* Words for the details of a stock kernel's facts. Each is NULL for a detail that has none. */
#pragma once

#include <stdint.h>

/* A device's handler has its name in IRQ_NAME records instead. */
const char *fact_handler_name(uint32_t detail);
const char *fact_timer_name(uint32_t detail);
const char *fact_throttle_name(uint32_t detail);
