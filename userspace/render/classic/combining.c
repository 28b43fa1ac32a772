// SPDX-License-Identifier: GPL-2.0-only
/*
 * A ledger has the name of its combined file, and is a JSON object of the sources' paths and
 * lengths, in the file's order. New sources are appended, so that a loop takes linear time. If a
 * source has changed, the file is written anew.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/array.h"
#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/output.h"
#include "base/text.h"
#include "render/classic/combining.h"
#include "render/classic/sample_names.h"
#include "render/classic/shuffling.h"

#define LEDGERS ".preen-combined"
#define BLOCK_SIZE (64 * KIB)

/* Some bytes of an open file. */
struct stretch {
	const char *path;
	int fd;
	uint64_t offset, size;
};

struct target {
	const char *name;
	json_t *sources; /* this call's: each path leads to an index among the inputs */
	json_t *ledger;
	struct stretch old; /* the whole file; its fd is -1 if there is none yet */
	ARRAY_OF(struct stretch) parts; /* what it is to hold */
	size_t kept; /* how many of those are in place */
	bool is_replaced; /* some old part has changed */
};

struct combining {
	const struct input *inputs;
	int ledgers_fd;
	json_t *plan; /* each target's name leads to its sources */
	ARRAY_OF(struct target) targets;
};

static struct name_text combined_name(const char *path, const char *const *keys, size_t key_count)
{
	struct name_text name = { "combined-" };

	name_append(&name, name_unpacked(basename(path)).text);
	for (size_t i = 0; i < key_count; i++) {
		struct name_text field = { "_" };
		char *start, *end;

		name_append(&field, keys[i]);
		name_append(&field, "=");
		start = strstr(name.text, field.text);
		if (!start)
			continue;
		end = strchrnul(start + strlen(field.text), '_');
		memmove(start, end, strlen(end) + 1);
	}
	return name;
}

/* Paths below the current directory are relative, so that it can be moved or copied whole. */
static int add_source(json_t *sources, const struct input *input, size_t index, const char *here)
{
	struct name_text real;
	const char *path = real.text;
	char text[TEXT_ESCAPED_SIZE(PATH_MAX)];
	size_t skip = 0;

	if (!input_real_path(input, &real))
		return fail(EINVAL, "%s: is a pipe, whose name says nothing; give a file",
			    input->path);
	if (strstr(path, here) == path && path[strlen(here)] == '/')
		skip = strlen(here) + 1;
	text_valid(text, path + skip, strlen(path + skip));
	if (json_object_set_new(sources, text, json_integer((json_int_t)index)))
		return fail(ENOMEM, "out of memory");
	return 0;
}

static int read_block(const struct stretch *from, uint64_t done, char block[BLOCK_SIZE])
{
	size_t size = MIN(from->size - done, BLOCK_SIZE);
	ssize_t got = read_fully(from->fd, block, size, (off_t)(from->offset + done));

	if (got < 0 || (size_t)got < size)
		return fail_errno(got < 0 ? (int)-got : EIO, "%s", from->path);
	return (int)size;
}

/* Returns 1 if they differ, 0 if not, or a failure. */
static int compare_stretches(const struct stretch *a, const struct stretch *b)
{
	char blocks[2][BLOCK_SIZE];

	for (uint64_t done = 0; a->size == b->size && done < a->size; done += BLOCK_SIZE) {
		int size = read_block(a, done, blocks[0]);

		if (size < 0 || read_block(b, done, blocks[1]) < 0)
			return -EIO;
		if (memcmp(blocks[0], blocks[1], size) != 0)
			return 1;
	}
	return a->size != b->size;
}

static int write_parts(const struct target *target, size_t first, int fd)
{
	char block[BLOCK_SIZE];

	for (size_t i = first; i < target->parts.count; i++) {
		for (uint64_t done = 0; done < target->parts.items[i].size; done += BLOCK_SIZE) {
			int size = read_block(&target->parts.items[i], done, block), err;

			if (size < 0)
				return size;
			err = write_fully(fd, block, size, FILE_POSITION);
			if (err)
				return fail_errno(-err, "%s", target->name);
		}
	}
	return 0;
}

static uint64_t ledger_size(json_t *ledger)
{
	uint64_t sum = 0;
	const char *path;
	json_t *size;

	json_object_foreach(ledger, path, size)
		sum += json_integer_value(size);
	return sum;
}

/* A file that was removed or emptied starts afresh. */
static int open_target(struct target *target, int ledgers_fd)
{
	struct stat status = { 0 };
	int fd;

	target->old.fd = open(target->name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (target->old.fd < 0 ? errno != ENOENT : fstat(target->old.fd, &status))
		return fail_errno(errno, "%s", target->name);
	target->old.size = status.st_size;
	fd = status.st_size ? openat(ledgers_fd, target->name, O_RDONLY | O_CLOEXEC) : -1;
	target->ledger = fd < 0 ? json_object() : json_loadfd(fd, 0, NULL);
	if (fd >= 0)
		close(fd);
	if (json_is_object(target->ledger) && ledger_size(target->ledger) == target->old.size)
		return 0;
	return fail(
		EEXIST,
		"%s: exists, but which files it was combined from is unknown, so samples could count twice; remove it, and combine them all again",
		target->name);
}

static struct stretch whole_input(const struct input *inputs, const json_t *index)
{
	const struct input *input = &inputs[json_integer_value(index)];

	return (struct stretch){ input->path, input->fd, 0, sample_count(input) * sizeof(float) };
}

static int plan_old_parts(struct target *target, const struct input *inputs)
{
	struct stretch old = { target->name, target->old.fd, 0, 0 };
	const char *path;
	json_t *size;

	json_object_foreach(target->ledger, path, size) {
		const json_t *index = json_object_get(target->sources, path);
		struct stretch part;
		int differs;

		old.offset += old.size;
		old.size = json_integer_value(size);
		part = index ? whole_input(inputs, index) : old;
		differs = index ? compare_stretches(&old, &part) : 0;
		if (differs < 0 || array_add(&target->parts, part))
			return -EIO;
		if (differs)
			note("%s: has changed, and replaces its earlier samples in %s", part.path,
			     target->name);
		target->is_replaced |= differs;
		json_integer_set(size, (json_int_t)part.size);
	}
	target->kept = target->parts.count;
	return 0;
}

static int plan_new_parts(struct target *target, const struct input *inputs)
{
	const char *path;
	json_t *index;

	json_object_foreach(target->sources, path, index) {
		struct stretch part = whole_input(inputs, index);

		if (json_object_get(target->ledger, path))
			continue;
		if (array_add(&target->parts, part) ||
		    json_object_set_new(target->ledger, path, json_integer((json_int_t)part.size)))
			return fail_errno(ENOMEM, "%s", target->name);
	}
	return 0;
}

static int write_ledger(const struct target *target, int ledgers_fd)
{
	struct output_file output;
	int err = output_begin_at(&output, ledgers_fd, LEDGERS, target->name);

	if (err)
		return err;
	if (json_dumpfd(target->ledger, output.fd, JSON_INDENT(1)))
		err = fail_errno(errno, "%s", output.path);
	return output_finish(&output, err);
}

static int replace_target(const struct target *target, int ledgers_fd)
{
	struct output_file output;
	int err = output_begin(&output, target->name);

	return err								 ?:
		       output_finish(&output, write_parts(target, 0, output.fd)) ?:
		       write_ledger(target, ledgers_fd);
}

static int extend_target(const struct target *target, int ledgers_fd)
{
	int fd = output_append(target->name), err;

	if (fd < 0)
		return fd;
	err = write_parts(target, target->kept, fd) ?: write_ledger(target, ledgers_fd);
	if (err && ftruncate(fd, (off_t)target->old.size))
		fail_errno(errno, "%s: cannot take back what was added", target->name);
	close(fd);
	return err;
}

/* Every target is checked before any is written. */
static int carry_out(struct combining *all)
{
	const char *name;
	json_t *sources;
	int err = array_reserve(&all->targets, json_object_size(all->plan));

	json_object_foreach(all->plan, name, sources)
		if (!err)
			err = array_add(&all->targets,
					(struct target){ name, sources, .old.fd = -1 });
	array_for_each(target, &all->targets) {
		err = err ?: open_target(target, all->ledgers_fd);
		err = err ?: plan_old_parts(target, all->inputs);
		err = err ?: plan_new_parts(target, all->inputs);
	}
	array_for_each(target, &all->targets) {
		if (!err && target->is_replaced)
			err = replace_target(target, all->ledgers_fd);
		else if (!err && target->kept < target->parts.count)
			err = extend_target(target, all->ledgers_fd);
		if (target->old.fd >= 0)
			close(target->old.fd);
		json_decref(target->ledger);
		free(target->parts.items);
	}
	free(all->targets.items);
	return err;
}

int combine_sample_files(const struct input *inputs, size_t count, const char *const *keys,
			 size_t key_count)
{
	struct combining all = { .inputs = inputs, .ledgers_fd = output_dir_open(LEDGERS) };
	char here[PATH_MAX];
	int err = 0;

	if (all.ledgers_fd < 0)
		return all.ledgers_fd;
	/* Calls that run side by side take turns, where the file system has locks. */
	flock(all.ledgers_fd, LOCK_EX);
	all.plan = json_object();
	if (!realpath(".", here))
		err = fail_errno(errno, "the current directory");
	for (size_t i = 0; i < count && !err; i++) {
		struct name_text name = combined_name(inputs[i].path, keys, key_count);

		printf("\n[%zu/%zu] Combining %s -> %s\n", i + 1, count, inputs[i].path, name.text);
		if (!json_object_get(all.plan, name.text))
			json_object_set_new_nocheck(all.plan, name.text, json_object());
		err = add_source(json_object_get(all.plan, name.text), &inputs[i], i, here);
	}
	fflush(stdout);
	err = err ?: carry_out(&all);
	json_decref(all.plan);
	close(all.ledgers_fd);
	return err;
}
