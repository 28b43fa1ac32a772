/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells ThreadSanitizer that flockfile() is a lock, which it cannot see inside the C library. */
#ifndef PREEN_TESTS_TSAN_STDIO_H
#define PREEN_TESTS_TSAN_STDIO_H

#include <sanitizer/tsan_interface.h>
#include <stdio.h>

#define flockfile(file) (flockfile(file), __tsan_acquire(file))
#define funlockfile(file) (__tsan_release(file), funlockfile(file))

#endif
