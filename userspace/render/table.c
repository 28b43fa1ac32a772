// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/decimal.h"
#include "base/message.h"
#include "render/table.h"
#include "render/table_style.h"

#define BUFFER_SIZE (128 * KIB)
/* The first rows are held back to find the widths. Later ones can only widen a column. */
#define HELD_SIZE (64 * KIB)
#define MAX_WIDTH 96 /* a longer cell sticks out */
/* Copying a fixed size is one instruction, and the next cell overwrites the excess. */
#define STRIDE 32
/* A cell may run this far past the buffer: a short lead, padding, a number and a row's end. */
#define SLACK (4 * STRIDE + 2 * MAX_WIDTH)

enum alignment {
	ALIGN_AS_COLUMN = 1,
	ALIGN_LEFT,
	ALIGN_RIGHT
};

/* A lead is the markup that precedes a cell. At least STRIDE bytes of it are readable. */
struct lead {
	char *text;
	size_t length;
};

struct column {
	struct lead lead, later_lead; /* the second takes over after the first row */
	size_t null_start, null_end; /* of its cell in the table's row of nulls */
	size_t width; /* stays 0 unless the style is padded */
	enum alignment alignment;
	unsigned int decimals;
};

struct table {
	char *cursor;
	struct column *column, *last;
	uint32_t layout; /* changes with any width or lead; never 0 */
	const char *memo_start; /* NULL if what followed cannot be remembered */
	FILE *held; /* per cell, its alignment and a string; NULL once the widths are known */
	char *held_cells;
	size_t held_size;
	struct table_style style;
	const char *row_end;
	char *nulls; /* a later row with nothing in it, unless the style is padded */
	enum table_format format;
	bool has_rows;
	int err;
	FILE *out;
	char buffer[BUFFER_SIZE + SLACK];
	struct column columns[];
};

static void set_error(struct table *table, int err)
{
	if (!table->err)
		table->err = fail_errno(err, "writing the table");
}

static void flush(struct table *table)
{
	size_t size = table->cursor - table->buffer;

	if (!table->err && fwrite(table->buffer, 1, size, table->out) != size)
		set_error(table, errno);
	table->cursor = table->buffer;
	table->memo_start = NULL;
}

static void change_layout(struct table *table)
{
	table->layout++;
	table->memo_start = NULL;
}

static inline void make_room(struct table *table)
{
	if (table->cursor >= table->buffer + BUFFER_SIZE)
		flush(table);
}

static void put(struct table *table, const char *bytes, size_t length)
{
	make_room(table);
	while (length) {
		size_t part = MIN(length, (size_t)(table->buffer + BUFFER_SIZE - table->cursor));

		table->cursor = mempcpy(table->cursor, bytes, part);
		bytes += part;
		length -= part;
		make_room(table);
	}
}

static void put_string(struct table *table, const char *string)
{
	put(table, string, strlen(string));
}

/* Returns where the cell goes. */
static inline char *start_cell(struct table *table)
{
	const struct column *column = table->column;

	if (column->lead.length > STRIDE) {
		put(table, column->lead.text, column->lead.length);
		return table->cursor;
	}
	memcpy(table->cursor, column->lead.text, STRIDE);
	return table->cursor + column->lead.length;
}

static inline void pad(char *at, size_t count)
{
	memset(at, ' ', STRIDE);
	if (count > STRIDE)
		memset(at, ' ', count);
}

static void end_first_row(struct table *table)
{
	for (struct column *column = table->columns; column <= table->last; column++) {
		struct lead first = column->lead;

		column->lead = column->later_lead;
		column->later_lead = first;
	}
	table->row_end = table->style.other_rows.end;
	table->has_rows = true;
	change_layout(table);
}

static void end_row(struct table *table)
{
	while (table->format == TABLE_ALIGNED && table->cursor > table->buffer &&
	       table->cursor[-1] == ' ')
		table->cursor--;
	for (const char *end = table->row_end; *end; end++)
		*table->cursor++ = *end;
	if (!table->has_rows)
		end_first_row(table);
	table->column = table->columns;
	make_room(table);
}

static inline void end_cell(struct table *table, char *end)
{
	table->cursor = end;
	if (table->column == table->last) {
		end_row(table);
	} else {
		table->column++;
		make_room(table);
	}
}

static inline size_t widen(struct table *table, struct column *column, size_t width)
{
	if (width > column->width && table->style.padded && width <= MAX_WIDTH) {
		column->width = width;
		change_layout(table);
	}
	return MAX(width, column->width);
}

static size_t count_characters(const char *text, size_t length)
{
	size_t count = 0;

	for (size_t i = 0; i < length; i++)
		count += (text[i] & 0xc0) != 0x80;
	return count;
}

static void write_cell(struct table *table, const char *text, size_t length, size_t width,
		       enum alignment alignment)
{
	size_t padding = widen(table, table->column, width) - width;
	char *at = start_cell(table);

	if (alignment == ALIGN_AS_COLUMN)
		alignment = table->column->alignment;
	if (alignment == ALIGN_RIGHT) {
		pad(at, padding);
		at += padding;
		padding = 0;
	}
	if (length <= MAX_WIDTH) {
		at = mempcpy(at, text, length);
	} else {
		table->cursor = at;
		put(table, text, length);
		at = table->cursor;
	}
	pad(at, padding);
	end_cell(table, at + padding);
}

static void release_held(struct table *table)
{
	if (fclose(table->held)) {
		set_error(table, ENOMEM);
		table->held_size = 0;
	}
	table->held = NULL;
	table->column = table->columns;
	if (table->style.tabular)
		put_string(table, table->style.tabular);
	for (struct column *column = table->columns; column <= table->last; column++) {
		if (column->alignment == ALIGN_AS_COLUMN)
			column->alignment = ALIGN_RIGHT;
		if (table->style.tabular)
			put_string(table, column->alignment == ALIGN_LEFT ? "l" : "r");
	}
	for (size_t at = 0; at < table->held_size;) {
		const char *cell = table->held_cells + at;
		size_t length = strlen(cell + 1);

		write_cell(table, cell + 1, length, count_characters(cell + 1, length), *cell);
		at += length + 2;
	}
	free(table->held_cells);
}

static void hold_cell(struct table *table, const char *text, size_t length, size_t width,
		      enum alignment alignment)
{
	struct column *column = table->column;

	widen(table, column, width);
	if (column->alignment == ALIGN_AS_COLUMN)
		column->alignment = alignment;
	fputc_unlocked(alignment, table->held);
	fwrite_unlocked(text, 1, length, table->held);
	fputc_unlocked('\0', table->held);
	table->column = column == table->last ? table->columns : column + 1;
	if (column == table->last && ftell(table->held) >= (long)HELD_SIZE)
		release_held(table);
}

static inline void add_cell(struct table *table, const char *text, size_t length, size_t width,
			    enum alignment alignment)
{
	if (table->held)
		hold_cell(table, text, length, width, alignment);
	else
		write_cell(table, text, length, width, alignment);
}

static void add_ascii(struct table *table, const char *text, size_t length,
		      enum alignment alignment)
{
	add_cell(table, text, length, length, alignment);
}

static void add_quoted(struct table *table, const char *bytes, size_t length,
		       enum alignment alignment)
{
	char *text = table_quote(table->format, bytes, length);

	if (!text) {
		set_error(table, ENOMEM);
		table_null(table);
		return;
	}
	length = strlen(text);
	add_cell(table, text, length, count_characters(text, length), alignment);
	free(text);
}

void table_null(struct table *table)
{
	add_ascii(table, table->style.null, strlen(table->style.null), ALIGN_AS_COLUMN);
}

void table_nulls(struct table *table, size_t count)
{
	struct column *first = table->column;

	if (count < 2 || !table->nulls || !table->has_rows) {
		while (count--)
			table_null(table);
		return;
	}
	table->column += count - 1;
	put(table, table->nulls + first->null_start, table->column->null_end - first->null_start);
	end_cell(table, table->cursor);
}

void table_blank(struct table *table)
{
	if (table->style.padded)
		add_ascii(table, "", 0, ALIGN_AS_COLUMN);
	else
		table_null(table);
}

void table_bool(struct table *table, bool value)
{
	const char *text = value ? table->style.yes : table->style.no;

	add_ascii(table, text, strlen(text), ALIGN_LEFT);
}

/* Kept apart, so that table_uint() saves no registers for it. */
static __attribute__((noinline)) void add_uint(struct table *table, uint64_t value)
{
	char text[DECIMAL_MAX_DIGITS];

	add_ascii(table, text, decimal_put(text, value) - text, ALIGN_RIGHT);
}

void table_uint(struct table *table, uint64_t value)
{
	const struct column *column = table->column;
	char *at = table->cursor + column->lead.length;

	if (table->held || column->lead.length > STRIDE) {
		add_uint(table, value);
		return;
	}
	memcpy(table->cursor, column->lead.text, STRIDE);
	if (table->style.padded) {
		size_t padding = column->width - decimal_length(value);

		/* This includes a number that is too wide, since the difference then wraps. */
		if (padding > STRIDE) {
			add_uint(table, value);
			return;
		}
		memset(at, ' ', STRIDE);
		at += padding;
	}
	end_cell(table, decimal_put(at, value));
}

void table_int(struct table *table, int64_t value)
{
	char text[1 + DECIMAL_MAX_DIGITS];

	if (value < 0)
		add_ascii(table, text, decimal_put_signed(text, value) - text, ALIGN_RIGHT);
	else
		table_uint(table, value);
}

void table_real(struct table *table, double value)
{
	int decimals = table->style.padded ? (int)MIN(table->column->decimals, 12) : 0;
	char text[DECIMAL_REAL_SIZE];

	if (!isfinite(value))
		table_null(table);
	else if (decimals && fabs(value) < 1e15)
		add_ascii(table, text, snprintf(text, sizeof(text), "%.*f", decimals, value),
			  ALIGN_RIGHT);
	else
		add_ascii(table, text, decimal_put_real(text, value) - text, ALIGN_RIGHT);
}

void table_bytes(struct table *table, const char *bytes, size_t length)
{
	char quoted[MAX_WIDTH + 2];

	if (length > MAX_WIDTH || !table_is_plain(table->format, bytes, length)) {
		add_quoted(table, bytes, length, ALIGN_LEFT);
	} else if (table->format == TABLE_JSON) {
		quoted[0] = quoted[length + 1] = '"';
		memcpy(quoted + 1, bytes, length);
		add_ascii(table, quoted, length + 2, ALIGN_LEFT);
	} else {
		add_ascii(table, bytes, length, ALIGN_LEFT);
	}
}

void table_text(struct table *table, const char *text)
{
	if (text)
		table_bytes(table, text, strlen(text));
	else
		table_null(table);
}

bool table_recall(struct table *table, const struct table_memo *memo)
{
	char *at = table->cursor;

	if (memo->layout != table->layout) {
		table->memo_start = table->held ? NULL : at;
		return false;
	}
	memcpy(at, memo->bytes, STRIDE);
	if (memo->length > STRIDE)
		memcpy(at + STRIDE, memo->bytes + STRIDE, sizeof(memo->bytes) - STRIDE);
	table->cursor = at + memo->length;
	table->column = table->columns + memo->next_column;
	make_room(table);
	return true;
}

void table_remember(struct table *table, struct table_memo *memo)
{
	/* Blank cells at the end of a row take the padding before them away too. */
	if (!table->memo_start || table->cursor <= table->memo_start + 1 ||
	    table->cursor > table->memo_start + sizeof(memo->bytes))
		return;
	memo->length = table->cursor - table->memo_start;
	memcpy(memo->bytes, table->memo_start, memo->length);
	memo->next_column = table->column - table->columns;
	memo->layout = table->layout;
}

static int make_lead(struct lead *lead, const struct row_markup *row, size_t index, const char *key)
{
	int length = asprintf(&lead->text, "%s%s%s%*s", index ? row->between : row->start, key,
			      *key ? ": " : "", STRIDE, "");

	if (length < 0)
		lead->text = NULL;
	lead->length = length - STRIDE;
	return length < 0 ? -ENOMEM : 0;
}

static int set_leads(struct table *table, size_t index, const char *name)
{
	char *key =
		table->style.keyed ? table_quote(table->format, name, strlen(name)) : strdup("");
	struct column *column = &table->columns[index];
	bool failed = !key || make_lead(&column->lead, &table->style.first_row, index, key) ||
		      make_lead(&column->later_lead, &table->style.other_rows, index, key);

	free(key);
	return failed ? -ENOMEM : 0;
}

static int make_nulls(struct table *table)
{
	size_t size = 0;

	for (struct column *column = table->columns; column <= table->last; column++) {
		column->null_start = size;
		column->null_end = size += column->later_lead.length + strlen(table->style.null);
	}
	table->nulls = malloc(size + 1);
	if (!table->nulls)
		return -ENOMEM;
	for (struct column *column = table->columns; column <= table->last; column++)
		stpcpy(mempcpy(table->nulls + column->null_start, column->later_lead.text,
			       column->later_lead.length),
		       table->style.null);
	return 0;
}

static void free_table(struct table *table)
{
	for (struct column *column = table->columns; column <= table->last; column++) {
		free(column->lead.text);
		free(column->later_lead.text);
	}
	free(table->nulls);
	free(table);
}

static int set_up(struct table *table, FILE *out, enum table_format format,
		  const struct table_column *columns, size_t count)
{
	table->out = out;
	table->format = format == TABLE_SCHEDCAT ? TABLE_CSV : format;
	table->style = table_styles[table->format];
	table->row_end = table->style.first_row.end;
	table->layout = 1;
	table->cursor = table->buffer;
	table->column = table->columns;
	table->last = table->columns + count - 1;
	for (size_t i = 0; i < count; i++) {
		table->columns[i].alignment = ALIGN_AS_COLUMN;
		table->columns[i].decimals = columns[i].decimals;
		if (set_leads(table, i, columns[i].name))
			return -ENOMEM;
	}
	if (!table->style.padded)
		return make_nulls(table);
	table->held = open_memstream(&table->held_cells, &table->held_size);
	return table->held ? 0 : -ENOMEM;
}

struct table *table_begin(FILE *out, enum table_format format, const struct table_column *columns,
			  size_t count)
{
	struct table *table = calloc(1, sizeof(*table) + count * sizeof(table->columns[0]));

	if (!table || set_up(table, out, format, columns, count)) {
		if (table)
			free_table(table);
		fail_errno(ENOMEM, "writing the table");
		return NULL;
	}
	for (size_t i = 0; i < count && !table->style.keyed; i++)
		add_quoted(table, columns[i].name, strlen(columns[i].name), ALIGN_AS_COLUMN);
	return table;
}

int table_error(const struct table *table)
{
	return table->err;
}

int table_end(struct table *table)
{
	int err;

	if (table->held)
		release_held(table);
	put_string(table, table->has_rows ? table->style.closing : table->style.no_rows ?: "");
	flush(table);
	if (fflush(table->out))
		set_error(table, errno);
	err = table->err;
	free_table(table);
	return err;
}
