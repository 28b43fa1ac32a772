// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/message.h"
#include "render/classic/grid.h"

int grid_begin(struct grid *grid, size_t column_count)
{
	*grid = (struct grid){ .columns = calloc(column_count, sizeof(*grid->columns)),
			       .column_count = column_count };
	return grid->columns ? 0 : fail(ENOMEM, "out of memory");
}

void grid_add(struct grid *grid, size_t column, const char *format, ...)
{
	struct grid_column *to = &grid->columns[column];
	va_list arguments;
	char *cell;
	int length;

	if (grid->failed)
		return;
	va_start(arguments, format);
	length = vasprintf(&cell, format, arguments);
	va_end(arguments);
	grid->failed = length < 0 || array_add(&to->cells, cell);
	if (grid->failed && length >= 0)
		free(cell);
	to->width = MAX(to->width, length);
}

static void print_grid(const struct grid *grid)
{
	size_t rows = 0;

	for (size_t i = 0; i < grid->column_count; i++)
		rows = MAX(rows, grid->columns[i].cells.count);
	for (size_t row = 0; row < rows; row++) {
		fputs(row ? "  " : "# ", stdout);
		for (size_t i = 0; i < grid->column_count; i++) {
			const struct grid_column *column = &grid->columns[i];

			printf("%s%*s", i ? ", " : "", column->width,
			       row < column->cells.count ? column->cells.items[row] : "");
		}
		putchar('\n');
	}
}

int grid_finish(struct grid *grid, int err)
{
	if (!err && grid->failed)
		err = fail(ENOMEM, "out of memory");
	if (!err)
		print_grid(grid);
	for (size_t i = 0; i < grid->column_count; i++) {
		array_for_each(cell, &grid->columns[i].cells)
			free(*cell);
		free(grid->columns[i].cells.items);
	}
	free(grid->columns);
	return err;
}
