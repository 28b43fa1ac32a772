// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/message.h"
#include "base/progress.h"

__attribute__((format(printf, 2, 0))) static void print(const char *cause, const char *format,
							va_list args)
{
	flockfile(stderr);
	progress_erase();
	fprintf(stderr, "%s: ", program_invocation_short_name);
	vfprintf(stderr, format, args);
	if (cause)
		fprintf(stderr, ": %s", cause);
	fputc('\n', stderr);
	funlockfile(stderr);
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
