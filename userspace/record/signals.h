/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The signals that stop a recording or wake its loop. Handlers only note them, and none is missed
 * between the loop's last look and its sleep.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "record/engine.h"

/* With @second_interrupt_kills, Ctrl-C a second or more after a stop signal ends the process. */
void signals_catch(bool second_interrupt_kills);

/* Has @tidy called, from a signal handler, before a key suspends or kills the process. */
void signals_before_leaving(void (*tidy)(void));

/* The first stop signal that came; 0 if none has. */
int signals_stop_request(void);

/* Each tells once that a child has changed state, or that a pipe has news. */
bool signals_take_child(void);
bool signals_take_input(void);

/* The engine's wait(), cut short by any of these signals, also one since the last call. */
int signals_wait(struct engine *engine, int64_t ns, bool for_write);

/* A thread with a small stack that gets no signals. Returns -errno. */
int start_deaf_thread(pthread_t *thread, void *(*run)(void *), void *argument);
