// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/decimal.h"
#include "base/text.h"
#include "capture/directory.h"
#include "capture/elf_sites.h"
#include "render/json_print.h"
#include "render/list_tables.h"

#define COLUMNS(array) array, ARRAY_SIZE(array)

/* Each column shows the key of the same name. */
static const struct table_column device_columns[] = {
	{ "name", 0 },
	{ "kind", 0 },
	{ "cores", 0 },
	{ "path", 0 },
};
static const struct table_column set_columns[] = { { "name", 0 }, { "events", 0 } };
static const struct table_column counter_columns[] = {
	{ "category", 0 },  { "name", 0 },	  { "event", 0 },  { "uid", 0 },
	{ "last_uid", 0 },  { "class", 0 },	  { "unit", 0 },   { "multiplier", 4 },
	{ "available", 0 }, { "description", 0 }, { "stream", 0 }, { "reason", 0 },
};
static const struct table_column missing_columns[] = { { "name", 0 }, { "reason", 0 } };

/* People get the reasons in a table of their own. */
#define CSV_ONLY_COLUMNS 2

static void put_list(struct table *table, const json_t *list)
{
	char text[FT_EVENT_IDS * EVENT_NAME_SIZE] = "", *end = text;
	size_t index;
	json_t *item;

	json_array_foreach(list, index, item) {
		end = stpcpy(end, index ? " " : "");
		end = json_is_string(item) ? stpcpy(end, json_string_value(item)) :
					     decimal_put(end, json_integer_value(item));
	}
	table_bytes(table, text, end - text);
}

static void put_value(struct table *table, const json_t *value)
{
	if (json_is_integer(value))
		table_int(table, json_integer_value(value));
	else if (json_is_real(value))
		table_real(table, json_real_value(value));
	else if (json_is_boolean(value))
		table_bool(table, json_is_true(value));
	else if (json_is_array(value))
		put_list(table, value);
	else
		table_text(table, json_string_value(value));
}

static int print_rows(const json_t *rows, enum table_format format,
		      const struct table_column *columns, size_t count)
{
	struct table *table = table_begin(stdout, format, columns, count);
	size_t index;
	json_t *row;

	if (!table)
		return -ENOMEM;
	json_array_foreach(rows, index, row)
		for (size_t i = 0; i < count; i++)
			put_value(table, json_object_get(row, columns[i].name));
	return table_end(table);
}

static int print_section(const char *title, const json_t *rows, const struct table_column *columns,
			 size_t count)
{
	if (!json_array_size(rows))
		return 0;
	printf("\n%s\n", title);
	return print_rows(rows, TABLE_ALIGNED, columns, count);
}

/* Puts each counter into @all, and into @missing too if the source lacks it. */
static void gather_counters(const json_t *directory, json_t *all, json_t *missing)
{
	json_t *category, *counter;
	size_t i, j;

	json_array_foreach(json_object_get(directory, "categories"), i, category) {
		json_array_foreach(json_object_get(category, "counters"), j, counter) {
			json_object_set(counter, "category", json_object_get(category, "name"));
			json_array_append(all, counter);
			if (json_is_false(json_object_get(counter, "available")))
				json_array_append(missing, counter);
		}
	}
}

static int print_for_people(const json_t *directory, const json_t *counters, const json_t *missing)
{
	const char *source = json_string_value(json_object_get(directory, "source"));
	json_t *sets = json_object_get(directory, "sets");

	printf("Source: %s\n", source ? text_excerpt(source).text : "none");
	json_object_set_new(json_array_get(sets, 0), "events", json_string("every event"));
	return print_section("Devices", json_object_get(directory, "devices"), COLUMNS(device_columns)) ?:
		       print_section("Event sets, for -e", sets, COLUMNS(set_columns)) ?:
		       print_section("Counters (the multiplier gives ns; core N has uid + N)", counters, counter_columns, ARRAY_SIZE(counter_columns) - CSV_ONLY_COLUMNS) ?:
		       print_section("Not available", missing, COLUMNS(missing_columns));
}

int list_directory(const struct manifest *manifest, enum table_format format)
{
	json_t *directory = directory_json(manifest), *counters, *missing;
	int err;

	if (format == TABLE_JSON)
		return json_print(directory);
	counters = json_array();
	missing = json_array();
	gather_counters(directory, counters, missing);
	if (!directory || !counters || !missing)
		err = fail_errno(ENOMEM, "the directory");
	else if (format == TABLE_CSV)
		err = print_rows(counters, format, COLUMNS(counter_columns));
	else
		err = print_for_people(directory, counters, missing);
	json_decref(missing);
	json_decref(counters);
	json_decref(directory);
	return err;
}

static const char *site_event(const struct event_table *events, uint64_t id,
			      char name[EVENT_RECORD_NAME_SIZE])
{
	if (id >= FT_EVENT_IDS && id < ST_EVENT_END)
		return st_event_name(id);
	return id < FT_EVENT_IDS && event_by_id(events, id) ? event_record_name(events, id, name) :
							      NULL;
}

static void put_site(struct table *table, const struct event_table *events,
		     const struct call_site *site)
{
	char name[EVENT_RECORD_NAME_SIZE], address[sizeof("0x") + 16];

	snprintf(address, sizeof(address), "0x%" PRIx64, site->address);
	table_uint(table, site->id);
	table_text(table, site_event(events, site->id, name));
	table_text(table, site->function);
	table_text(table, address);
}

int list_call_sites(const char *path, const struct event_table *events, enum table_format format)
{
	static const struct table_column columns[] = {
		{ "id", 0 },
		{ "event", 0 },
		{ "function", 0 },
		{ "address", 0 },
	};
	struct call_sites sites = { 0 };
	struct table *table = NULL;
	int err;

	if (!elf_read_sites)
		return fail(ENOTSUP, "this build has no libelf, which --elf needs");
	err = elf_read_sites(&sites, path);
	if (!err)
		table = table_begin(stdout, format, COLUMNS(columns));
	array_for_each(site, &sites.all) {
		if (table)
			put_site(table, events, site);
		free(site->function);
	}
	free(sites.all.items);
	return table ? table_end(table) : err ?: -ENOMEM;
}
