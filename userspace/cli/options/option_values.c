// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>

#include "cli/options/options.h"

void option_require(struct argp_state *state, int err, const char *option, const char *form,
		    const char *arg)
{
	if (err)
		argp_error(state, "%s takes %s, not '%s'", option, form, arg);
}

size_t option_choose(struct argp_state *state, const char *option, const char *arg,
		     const char *const *words)
{
	char form[256] = "";

	for (size_t i = 0; words[i]; i++) {
		const char *joint = words[i + 1] ? ", " : " or ";
		size_t used = strlen(form);

		if (!strcasecmp(arg, words[i]))
			return i;
		snprintf(form + used, sizeof(form) - used, "%s%s", i ? joint : "", words[i]);
	}
	option_require(state, -EINVAL, option, form, arg);
	return 0;
}

bool option_all_tasks(struct argp_state *state, const char *arg)
{
	static const char *const words[] = { "rt", "all", NULL };

	return option_choose(state, "--tasks", arg, words) == 1;
}
