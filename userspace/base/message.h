/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages on standard error. Each is one whole line, whichever thread prints it. Whoever finds a
 * failure reports it, once, and its callers only pass the negative errno on.
 */
#pragma once

/* Prints the program's name and then the message. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);

/* Prints as note() does, and returns -@err. */
__attribute__((format(printf, 2, 3))) int fail(int err, const char *format, ...);

/* Acts as fail() does, and ends the line with the system's text for @err. */
__attribute__((format(printf, 2, 3))) int fail_errno(int err, const char *format, ...);
