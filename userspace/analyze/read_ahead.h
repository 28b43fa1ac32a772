/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PREEN_ANALYZE_READ_AHEAD_H
#define PREEN_ANALYZE_READ_AHEAD_H

#include "capture/reader.h"

/*
 * stream_scan() of an overhead stream's clean records, read and cleaned by a second thread. The
 * visitor runs in the caller's.
 */
int stream_scan_ahead(const struct input *input, struct stream_info *stream,
		      const struct stream_visitor *visitor, void *context);

#endif
