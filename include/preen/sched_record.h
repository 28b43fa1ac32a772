/* SPDX-License-Identifier: GPL-2.0-only */
/* The 24-byte sched_trace record, in this machine's byte order. */
#ifndef PREEN_SCHED_RECORD_H
#define PREEN_SCHED_RECORD_H

#include <linux/types.h>

enum st_type {
	ST_NAME = 1,
	ST_PARAM,
	ST_RELEASE,
	ST_ASSIGNED,
	ST_SWITCH_TO,
	ST_SWITCH_AWAY,
	ST_COMPLETION,
	ST_BLOCK,
	ST_RESUME,
	ST_ACTION,
	ST_SYS_RELEASE,
	ST_NP_ENTER,
	ST_NP_EXIT,
	ST_TYPE_END,
};

/* The ids that enable the records on a sched_trace device. */
enum st_event {
	ST_EVENT_NAME = 501,
	ST_EVENT_PARAM,
	ST_EVENT_RELEASE,
	ST_EVENT_SWITCH_TO,
	ST_EVENT_SWITCH_AWAY,
	ST_EVENT_COMPLETION,
	ST_EVENT_BLOCK,
	ST_EVENT_RESUME,
	ST_EVENT_ACTION,
	ST_EVENT_SYS_RELEASE,
	ST_EVENT_LAST_SUSPENSION,
	ST_EVENT_END,
};

#define ST_NAME_SIZE 16

struct st_record {
	__u8 type;
	__u8 cpu;
	__u16 pid;
	__u32 job;
	union {
		char name[ST_NAME_SIZE];
		struct {
			__u32 cost;
			__u32 period;
			__u32 phase;
			__u8 partition;
			__u8 task_class;
		} param;
		/* Every other type: a time in ns, then a word whose meaning is the type's. */
		struct {
			__u64 time;
			union {
				__u64 word;
				__u32 half[2];
				__u8 byte[8];
			};
		};
	};
};

#endif
