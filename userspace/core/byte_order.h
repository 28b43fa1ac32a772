/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Converts records from and to the other byte order, bit fields included. Converting there and back
 * gives the same bytes.
 */
#pragma once

#include "core/stream.h"

/* @to and @from may be the same. */
void ft_records_from_foreign(struct ft_record *to, const struct ft_record *from, size_t count);
void ft_records_to_foreign(struct ft_record *to, const struct ft_record *from, size_t count);
void st_records_from_foreign(struct st_record *to, const struct st_record *from, size_t count);
