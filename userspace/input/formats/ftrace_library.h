/* SPDX-License-Identifier: GPL-2.0-only */
/* libtracecmd and the three libraries that it brings are loaded only for a trace.dat. */
#pragma once

#include <stdbool.h>

#include <trace-cmd.h>

/* The library exports these, but its header leaves them out. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle);
const char *tracecmd_get_cpustats(struct tracecmd_input *handle);
off_t tracecmd_get_cpu_file_size(struct tracecmd_input *handle, int cpu);
int tracecmd_page_size(struct tracecmd_input *handle);

/* clang-format off */
#define LIBTRACE_FUNCTIONS(EACH) \
	EACH(tep_find_common_field) \
	EACH(tep_find_event_by_name) \
	EACH(tep_find_field) \
	EACH(tep_find_function) \
	EACH(tep_print_event) \
	EACH(tep_read_number) \
	EACH(tep_read_number_field) \
	EACH(trace_seq_destroy) \
	EACH(trace_seq_init) \
	EACH(trace_seq_terminate) \
	EACH(tracecmd_buffer_instance_handle) \
	EACH(tracecmd_buffer_instance_name) \
	EACH(tracecmd_buffer_instances) \
	EACH(tracecmd_free_record) \
	EACH(tracecmd_get_cpu_file_size) \
	EACH(tracecmd_get_cpustats) \
	EACH(tracecmd_get_tep) \
	EACH(tracecmd_get_trace_clock) \
	EACH(tracecmd_open_fd) \
	EACH(tracecmd_page_size) \
	EACH(tracecmd_read_cpu_first) \
	EACH(tracecmd_read_data)
/* clang-format on */

extern struct libtrace {
#define DECLARE(name) __typeof__(name) *(name);
	LIBTRACE_FUNCTIONS(DECLARE)
#undef DECLARE
} libtrace;

/* Fills in the functions. After a failure, dlerror() tells why. */
bool libtrace_load(void);
