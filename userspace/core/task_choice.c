// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/task_choice.h"

#define KEPT_NAME_BYTES 15

int64_t task_pid(const char *task)
{
	size_t digits = strspn(task, "0123456789");

	return digits && digits < 10 && !task[digits] ? strtol(task, NULL, 10) : -1;
}

/* Steps over one byte of a name, or over its \xNN. */
static char next_byte(const char **text)
{
	const char *at = *text;
	bool is_escape = at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
			 isxdigit((unsigned char)at[3]);

	*text += is_escape ? 4 : 1;
	return (char)(is_escape ? strtol((char[]){ at[2], at[3], 0 }, NULL, 16) : *at);
}

static bool spells(const char *task, const char *name)
{
	size_t length = 0;

	while (*task && name[length])
		if (next_byte(&task) != name[length++])
			return false;
	return !name[length] && (!*task || length == KEPT_NAME_BYTES);
}

bool task_matches(const char *task, uint32_t pid, const char *name)
{
	return task_pid(task) == pid || (*name && (!strcmp(task, name) || spells(task, name)));
}

char *task_split(char *text, const char **task)
{
	char *colon = strrchr(text, ':'), *rest = colon ? colon + 1 : text;

	*task = colon ? text : NULL;
	if (colon)
		*colon = '\0';
	for (char *end = rest + strlen(rest); end > rest && end[-1] == ' ';)
		*--end = '\0';
	return rest + strspn(rest, " ");
}

bool choice_has_task(const struct task_choice *choice, uint32_t pid, const char *name)
{
	for (size_t i = 0; i < choice->task_count; i++)
		if (task_matches(choice->tasks[i], pid, name))
			return true;
	return !choice->task_count;
}

int64_t choice_deadline(const struct task_choice *choice, uint32_t pid, const char *name)
{
	for (size_t i = choice->deadline_count; i--;)
		if (task_matches(choice->deadlines[i].task, pid, name))
			return choice->deadlines[i].ns;
	return 0;
}
