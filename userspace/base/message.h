/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages on stderr. Whoever finds a failure reports it, once; callers pass the errno on. */
#ifndef PREEN_BASE_MESSAGE_H
#define PREEN_BASE_MESSAGE_H

/* One line, after the program's name. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);

/* The same, and returns -@err. */
__attribute__((format(printf, 2, 3))) int fail(int err, const char *format, ...);

/* The same, with ": " and the text for @err at the end. */
__attribute__((format(printf, 2, 3))) int fail_errno(int err, const char *format, ...);

#endif
