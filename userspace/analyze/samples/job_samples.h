/* SPDX-License-Identifier: GPL-2.0-only */
/* Each job's WAKEUP and RESPONSE as samples, so that all that takes overheads takes them too. */
#pragma once

#include "input/format.h"

/* What reads a source that is of_jobs. A sample's time is its job's release. */
extern const struct input_format job_sample_format;
