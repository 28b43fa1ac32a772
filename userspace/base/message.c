// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/progress.h"

__attribute__((format(printf, 2, 0))) static void print(const char *cause, const char *format,
							va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	flockfile(stderr);
	progress_erase();
	/* This is one write, so the output of another process cannot land inside the line. */
	fprintf(stderr, "%s: %s%s%s\n", program_invocation_short_name, text ? text : format,
		cause ? ": " : "", cause ? cause : "");
	funlockfile(stderr);
	free(text);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print(NULL, format, args);
	va_end(args);
}

int fail(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print(NULL, format, args);
	va_end(args);
	return -err;
}

int fail_errno(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print(strerror(err), format, args);
	va_end(args);
	return -err;
}
