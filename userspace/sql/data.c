// SPDX-License-Identifier: GPL-2.0-only
#include "sql/data.h"
#include "base/common.h"
#include "base/message.h"

const struct schedule *sql_schedule(struct sql_data *data, unsigned int parts)
{
	unsigned int missing = data->wanted_parts;
	struct schedule *schedule;

	for (unsigned int held = 0; held < ARRAY_SIZE(data->schedules); held++) {
		if (!data->schedules[held].threads.count)
			continue;
		if ((held & parts) == parts)
			return &data->schedules[held];
		missing &= ~held;
	}
	schedule = &data->schedules[parts | missing];
	if (!schedule_read(schedule, data->inputs, data->count, parts | missing))
		return schedule;
	schedule_free(schedule);
	return NULL;
}

const struct schedule *sql_required_schedule(struct sql_data *data, unsigned int parts)
{
	const struct schedule *schedule = sql_schedule(data, parts);

	if (schedule && !data->told_of_no_schedule)
		data->told_of_no_schedule = schedule_note_absence(schedule, parts);
	return schedule;
}

int sql_warn_of_samples(struct sql_data *data)
{
	struct sample_sources sources;
	int err;

	if (data->warned_of_samples)
		return 0;
	err = sample_sources_open(&sources, data->inputs, data->count, data->options);
	if (err)
		return err;
	sample_sources_warn(&sources);
	sample_sources_close(&sources);
	data->warned_of_samples = true;
	return 0;
}

struct sql_value sql_utid(struct sql_data *data, const struct input *input, uint16_t short_pid,
			  int64_t time)
{
	const struct schedule *schedule = data->err ? NULL : sql_schedule(data, SCHEDULE_THREADS);
	int64_t utid = SCHEDULE_UNKNOWN;

	if (schedule)
		utid = schedule_find_thread(schedule, input, short_pid, time);
	else
		data->err = -EIO;
	return sql_integer_if(utid > 0, utid);
}

void sql_data_free(struct sql_data *data)
{
	for (size_t i = 0; i < ARRAY_SIZE(data->schedules); i++)
		schedule_free(&data->schedules[i]);
}
