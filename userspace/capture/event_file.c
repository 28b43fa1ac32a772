// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/text.h"
#include "base/units.h"
#include "capture/event_file.h"

#define MAX_FILE_SIZE MIB
#define BLANKS " \t\r"
#define LINE_FORM "NAME ID KIND [stream=cpu|msg] [tasks=rt|any] [category=WORD] [description]"

static char *take_word(char **rest)
{
	char *word = *rest + strspn(*rest, BLANKS), *end = word + strcspn(word, BLANKS);

	*rest = end + strspn(end, BLANKS);
	*end = '\0';
	return word;
}

static bool take_setting(char **rest, const char *key, const char **value)
{
	if (strncasecmp(*rest, key, strlen(key)) != 0)
		return false;
	*value = take_word(rest) + strlen(key);
	return true;
}

/* Returns NULL, or what is wrong. */
static const char *parse_line(struct event_draft *draft, char *rest)
{
	struct event_words words = { .name = take_word(&rest) };
	const char *id_text = take_word(&rest);
	uint64_t id;

	words.kind = take_word(&rest);
	if (parse_count(id_text, LLONG_MAX, &id) || !*words.kind)
		return "expected " LINE_FORM;
	while (take_setting(&rest, "stream=", &words.stream) ||
	       take_setting(&rest, "tasks=", &words.tasks) ||
	       take_setting(&rest, "category=", &words.category))
		;
	/* A mistyped setting must not pass for a description. */
	if (strchr(rest, '='))
		return "settings are stream=, tasks= and category=, and a description, which comes last, has no =";
	words.description = rest;
	return event_from_words(draft, (long long)id, &words);
}

static int add_line(struct event_table *table, char *line, const char *path, unsigned int number)
{
	size_t length = strcspn(line, "#");
	struct event_draft draft;
	const struct event *event = &draft.event, *other;
	const char *fault;

	while (length && strchr(BLANKS, line[length - 1]))
		length--;
	if (!length)
		return 0;
	line[length] = '\0';
	fault = parse_line(&draft, line);
	if (fault)
		return fail(EINVAL, "%s:%u: %s", path, number, fault);
	other = event_table_clash(table, event);
	if (!other)
		return event_table_add(table, event) ? fail_errno(ENOMEM, "%s", path) : 0;
	return fail(EINVAL, "%s:%u: %s (%s %u, category %s) clashes with %s (%s %u, category %s)%s",
		    path, number, event->name, event_kind_name(event->kind), event->id,
		    event->category, other->name, event_kind_name(other->kind), other->id,
		    other->category,
		    abs(event->id - other->id) == 1 ? "; a pair takes its id and the next" : "");
}

int event_file_parse(struct event_table *table, char *text, size_t size, const char *path)
{
	char *rest = text + text_mark_length(text, size);
	unsigned int number = 0;
	int err = 0;

	if (strlen(text) != size)
		return fail(EINVAL,
			    "%s: an event table is plain text, and this is binary or UTF-16", path);
	while (rest && !err) {
		size_t length = strcspn(rest, "\r\n");
		char *line = rest;

		rest = line[length] ? line + length + 1 + !strncmp(line + length, "\r\n", 2) : NULL;
		line[length] = '\0';
		err = add_line(table, line, path, ++number);
	}
	return err;
}

static ssize_t read_text(const char *path, char *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size;

	if (fd < 0)
		return -errno;
	size = read_fully(fd, text, MAX_FILE_SIZE + 1, FILE_POSITION);
	close(fd);
	return size;
}

int event_file_load(struct event_table *table, const char *path)
{
	ssize_t size;
	char *text;
	int err;

	if (!path)
		return 0;
	text = malloc(MAX_FILE_SIZE + 1);
	size = text ? read_text(path, text) : -ENOMEM;
	if (size < 0) {
		err = fail_errno((int)-size, "%s", path);
	} else if (size > (ssize_t)MAX_FILE_SIZE) {
		err = fail(EFBIG, "%s: an event table has at most 1 MiB", path);
	} else {
		text[size] = '\0';
		err = event_file_parse(table, text, size, path);
	}
	free(text);
	return err;
}
