// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/text.h"
#include "input/formats/alog_line.h"

#define LINE_FORM "expected \"type process task data cycle timestamp [comment]\""
#define BLOCK_SIZE (4 * ALOG_MAX_LINE)
/* Leaves room to add and subtract times. */
#define MAX_TIME_NS (INT64_MAX / 2)

struct cursor {
	const char *at, *end;
};

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r';
}

static void skip_blanks(struct cursor *text)
{
	while (text->at < text->end && is_blank(*text->at))
		text->at++;
}

static bool take(struct cursor *text, char byte)
{
	bool there = text->at < text->end && *text->at == byte;

	text->at += there;
	return there;
}

static bool at_digit(const struct cursor *text)
{
	return text->at < text->end && *text->at >= '0' && *text->at <= '9';
}

static bool take_digits(struct cursor *text, int64_t *value)
{
	bool any = at_digit(text);

	for (*value = 0; at_digit(text); text->at++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text->at - '0', value))
			return false;
	return any;
}

static bool end_field(struct cursor *text)
{
	bool ended = text->at == text->end || is_blank(*text->at);

	skip_blanks(text);
	return ended;
}

static bool take_integer(struct cursor *text, int64_t *value)
{
	bool negative = take(text, '-');

	if (!take_digits(text, value))
		return false;
	*value = negative ? -*value : *value;
	return end_field(text);
}

/* Microseconds, which may have decimals. */
static bool take_time(struct cursor *text, int64_t *ns)
{
	bool negative = take(text, '-');

	if (!take_digits(text, ns) || *ns >= MAX_TIME_NS / NS_PER_US)
		return false;
	*ns *= NS_PER_US;
	if (take(text, '.'))
		for (int64_t place = NS_PER_US / 10; at_digit(text); place /= 10)
			*ns += (*text->at++ - '0') * place;
	*ns = negative ? -*ns : *ns;
	return end_field(text);
}

static bool is_process(int64_t number)
{
	return number >= 0 && number < ALOG_MAX_PROCESSES;
}

/* Returns NULL, or what is wrong. */
static const char *parse_line(struct cursor text, struct alog_line *line)
{
	struct log_entry *record = &line->record;
	int64_t type, process;

	if (!take_integer(&text, &type) || !take_integer(&text, &process) ||
	    !take_integer(&text, &record->task) || !take_integer(&text, &record->data) ||
	    !take_integer(&text, &line->cycle) || !take_time(&text, &record->time_ns))
		return LINE_FORM ", all numbers but the comment";
	if (type > INT32_MAX || (type < ALOG_PROCESS_NAME && (type > -100 || type < ALOG_RECEIVE)))
		return LINE_FORM ", with a type from -15 up, or -100, -101 or -102";
	record->type = (int32_t)type;
	if (!is_process(process) && (alog_is_record(record->type) || type == ALOG_PROCESS_NAME))
		return LINE_FORM ", with a process from 0 to 1048575";
	record->cpu = (uint32_t)process;
	while (text.end > text.at && is_blank(text.end[-1]))
		text.end--;
	record->comment = text.at;
	record->comment_length = text.end - text.at;
	if ((type == ALOG_SEND || type == ALOG_RECEIVE) &&
	    (!is_process(record->data) || !take_integer(&text, &line->tag) ||
	     !take_integer(&text, &line->size)))
		return "expected a message as \"type process task other-process cycle timestamp tag size\"";
	return NULL;
}

/* A comment can hold a carriage return, so that ends lines only where nothing else does. */
static char find_line_end(const char *start, size_t size)
{
	return memchr(start, '\n', size) ? '\n' : '\r';
}

/* Takes the next line off @text, without its newline or leading blanks. */
static struct cursor take_line(struct cursor *text, char line_end)
{
	const char *newline = memchr(text->at, line_end, text->end - text->at);
	struct cursor line = { text->at, newline ? newline : text->end };

	text->at = newline ? newline + 1 : text->end;
	skip_blanks(&line);
	return line;
}

static bool is_skipped(struct cursor line)
{
	return line.at == line.end || *line.at == '#';
}

/* Columns of numbers are not enough: a log has a header, which may come late or be damaged. */
bool alog_is_likely(const char *data, size_t size)
{
	struct cursor text = { data + text_mark_length(data, size), data + size };
	char line_end = find_line_end(data, size);
	size_t good = 0, bad = 0;
	bool header = false;

	while (text.at < text.end && bad <= good + 2) {
		struct cursor words = take_line(&text, line_end);
		struct alog_line line;

		if (is_skipped(words))
			continue;
		if (parse_line(words, &line)) {
			bad++;
			continue;
		}
		good++;
		header |= line.record.type < 0;
	}
	return header && good >= bad;
}

int alog_reject(const struct alog *log, uint64_t line, const char *fault)
{
	return fail(EINVAL, "%s:%" PRIu64 ": %s", log->path, line, fault);
}

int alog_add_cycles(const struct alog *log, struct alog_line *line)
{
	int64_t *ns = &line->record.time_ns, cycles;

	if (__builtin_mul_overflow(line->cycle, log->rollover_ns, &cycles) ||
	    __builtin_add_overflow(*ns, cycles, ns) || *ns > MAX_TIME_NS || *ns < -MAX_TIME_NS)
		return alog_reject(log, line->record.line,
				   "timestamp + cycle * rollover is more than 146 years");
	return 0;
}

struct line_reader {
	const struct alog *log;
	int (*visit)(void *context, struct alog_line *line);
	void *context;
	uint64_t number;
	char line_end;
};

/* Leaves in @text the start of a line that the next block has to finish. */
static int visit_block(struct line_reader *reader, struct cursor *text, bool is_last)
{
	int err = 0;

	while (!err && text->at < text->end) {
		struct cursor rest = *text, words = take_line(&rest, reader->line_end);
		struct alog_line line = { .record.line = reader->number + 1 };
		const char *fault;

		if ((size_t)(words.end - text->at) > ALOG_MAX_LINE)
			return alog_reject(reader->log, line.record.line,
					   "the line is longer than 64 KiB");
		if (words.end == text->end && !is_last)
			break;
		*text = rest;
		reader->number++;
		if (is_skipped(words))
			continue;
		fault = parse_line(words, &line);
		err = fault ? alog_reject(reader->log, line.record.line, fault) :
			      reader->visit(reader->context, &line);
	}
	return err;
}

int alog_read_lines(const struct alog *log, int (*visit)(void *context, struct alog_line *line),
		    void *context)
{
	struct line_reader reader = { log, visit, context, 0, '\n' };
	char *block = malloc(BLOCK_SIZE);
	ssize_t size = BLOCK_SIZE;
	off_t offset = 0;
	int err = 0;

	while (!err && size == BLOCK_SIZE) {
		struct cursor text;

		size = block ? read_fully(log->fd, block, BLOCK_SIZE, offset) : -ENOMEM;
		if (size < 0) {
			err = fail_errno((int)-size, "%s", log->path);
			break;
		}
		if (!offset)
			reader.line_end = find_line_end(block, size);
		text = (struct cursor){ block + (offset ? 0 : text_mark_length(block, size)),
					block + size };
		err = visit_block(&reader, &text, size != BLOCK_SIZE);
		offset += text.at - block;
	}
	free(block);
	return err;
}
