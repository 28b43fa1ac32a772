// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "base/output.h"
#include "base/random.h"
#include "render/classic/sample_names.h"
#include "render/classic/shuffling.h"

#define PICKS 64

/*
 * Fisher and Yates's, up to @wanted. Places are picked ahead, so that their cache misses overlap.
 */
static void shuffle(uint32_t *samples, size_t count, size_t wanted, uint64_t state)
{
	for (size_t done = 0; done < wanted; done += PICKS) {
		size_t picks[PICKS], batch = MIN(wanted - done, PICKS);

		for (size_t i = 0; i < batch; i++) {
			size_t left = count - done - i;

			picks[i] = done + i + (size_t)(random_fraction(&state) * (double)left);
			__builtin_prefetch(&samples[picks[i]], 1);
		}
		for (size_t i = 0; i < batch; i++) {
			uint32_t picked = samples[picks[i]];

			samples[picks[i]] = samples[done + i];
			samples[done + i] = picked;
		}
	}
}

static int store(const char *path, const uint32_t *samples, size_t count)
{
	struct output_file output;
	int err = output_begin(&output, path);

	if (err)
		return err;
	err = write_fully(output.fd, samples, count * sizeof(*samples), FILE_POSITION);
	return output_finish(&output, err ? fail_errno(-err, "%s", path) : 0);
}

static struct name_text shuffled_path(const struct input *input, const char *directory)
{
	struct name_text path = name_without(directory ?: "", "/");

	name_append(&path, directory ? "/" : "");
	name_append(
		&path,
		name_without(name_unpacked(directory ? basename(input->path) : input->path).text,
			     SAMPLES_EXTENSION)
			.text);
	name_append(&path, SHUFFLED_EXTENSION);
	return path;
}

int shuffle_and_truncate(const struct input *input, uint64_t wanted, const char *directory)
{
	struct name_text path = shuffled_path(input, directory);
	size_t count = sample_count(input), size = count * sizeof(float);
	uint32_t *samples = input->size < SSIZE_MAX ? malloc(size + 1) : NULL;
	ssize_t got = samples ? read_fully(input->fd, samples, size, 0) : -ENOMEM;
	int err;

	if (got < 0 || (size_t)got < size) {
		free(samples);
		return fail_errno(got < 0 ? (int)-got : EIO, "%s", input->path);
	}
	printf(wanted < count ? "Shuffling %s ...\n" : "Not shuffling %s.\n", input->path);
	if (wanted < count)
		shuffle(samples, count, wanted, random_stir(0, basename(input->path)));
	printf("Storing %s.\n", path.text);
	err = store(path.text, samples, MIN(wanted, count));
	free(samples);
	return err;
}
