/* SPDX-License-Identifier: GPL-2.0-only */
/* Telling a joint from loss, where the sequence numbers of an overhead file jump. */
#pragma once

#include "input/parts/walk.h"

/* For @file, whose @parts so far begin behind its stray bytes: adds the others, and their loss. */
int parts_split_at_jumps(struct stream_parts *parts, const struct record_file *file);

/* Whether the break that a walk has just found may be where a part begins. */
bool break_may_be_joint(struct walk *walk);

/* The first times of a part that ends at the offset @end: sets its start, and tells their width. */
void part_read_start(struct stream_parts *parts, struct stream_part *part, struct walk *walk,
		     uint64_t end);
