/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of `preen jobs`: a row for each completed job, or for each task. */
#pragma once

#include "analyze/schedule/tasks.h"
#include "render/table.h"

/* Given several sets, a last column names the run. These report their failures. */
int write_jobs(FILE *out, enum table_format format, const struct task_set *sets, size_t count);
int write_tasks(FILE *out, enum table_format format, const struct task_set *sets, size_t count);
