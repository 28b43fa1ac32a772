/* SPDX-License-Identifier: GPL-2.0-only */
/* The deadlines that `preen record --deadline` stores, for every command that reads the jobs. */
#pragma once

#include "capture/manifest.h"
#include "core/task_choice.h"

/* These report their failures. */
int manifest_store_deadlines(struct manifest *manifest, const struct task_choice *choice);
/* Puts them before those that @choice has, which thus prevail. They last as long as @manifest. */
int manifest_add_deadlines(const struct manifest *manifest, const char *path,
			   struct task_choice *choice);
