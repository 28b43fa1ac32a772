/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether runs meet a requirement. It holds only where the data is whole enough to show that. */
#pragma once

#include "analyze/check/evidence.h"
#include "analyze/check/requirement.h"

enum outcome {
	OUTCOME_HOLDS,
	OUTCOME_BROKEN,
	OUTCOME_UNPROVEN,
};

struct finding {
	enum outcome outcome;
	double value, limit; /* NAN if unknown */
	const char *unit; /* of both */
	uint64_t samples; /* or jobs, behind the value */
	const char *doubt; /* why the value may not be the truth; NULL if there is no reason */
	bool doubts_baseline;
};

/* Only a relative requirement uses @baseline. Reports its failures. */
int check_requirement(const struct requirement *requirement, struct evidence *evidence,
		      struct evidence *baseline, struct finding *finding);
