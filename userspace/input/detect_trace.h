/* SPDX-License-Identifier: GPL-2.0-only */
/* How well some bytes read as records. */
#ifndef PREEN_INPUT_DETECT_TRACE_H
#define PREEN_INPUT_DETECT_TRACE_H

#include "input/detect.h"

struct trace_fit {
	double share; /* of the records, those that make sense */
	bool big_endian;
};

/* @format is DATA_OVERHEADS or DATA_SCHED. */
struct trace_fit trace_fit(enum data_format format, const unsigned char *data, size_t size);

bool is_all_zeros(const unsigned char *data, size_t size);

#endif
