// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/spool.h"

#include <cmocka.h>

#define LENGTH 100
#define PLACE 40

/* Its writes stay under way until the test ends them. */
static void hold_write(struct engine *engine, struct io_request *request)
{
	request->busy = true;
}

static const struct engine_ops holding_ops = { .write = hold_write };

static void end_write(struct spool *spool, size_t size)
{
	struct io_request *write = &spool->write;

	write->result = pwrite(write->fd, write->parts[0].iov_base, size, write->offset);
	write->busy = false;
	spool_pump(spool, spool->head);
}

static void patch_during_write(size_t first_write)
{
	struct engine engine = { &holding_ops };
	char ring[SPOOL_UNIT], data[LENGTH], seen[LENGTH];
	int fd = memfd_create("spool", 0);
	struct spool spool;

	memset(data, 'a', LENGTH);
	spool_init(&spool, &engine, ring, sizeof(ring));
	spool_attach(&spool, fd, "spool", true);
	spool_append(&spool, data, LENGTH);
	spool.due = true;
	spool_pump(&spool, spool.head);

	spool_patch(&spool, PLACE, 'b');
	assert_memory_equal(spool.write.parts[0].iov_base, data, LENGTH);
	data[PLACE] = 'b';
	for (size_t i = 0; i < LENGTH; i++) {
		spool_reread(&spool, i, &seen[i], 1);
		assert_int_equal(seen[i], data[i]);
	}

	end_write(&spool, first_write);
	if (first_write < LENGTH)
		end_write(&spool, LENGTH - first_write);
	spool_start_sync(&spool);
	assert_true(spool_is_written(&spool));
	assert_int_equal(pread(fd, seen, LENGTH, 0), LENGTH);
	assert_memory_equal(seen, data, LENGTH);
	spool_reread(&spool, 0, seen, LENGTH);
	assert_memory_equal(seen, data, LENGTH);
	close(fd);
}

static void a_patch_leaves_the_bytes_of_a_write_alone(void **state)
{
	patch_during_write(LENGTH);
}

static void a_patch_survives_a_short_write(void **state)
{
	patch_during_write(PLACE);
	patch_during_write(PLACE + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_patch_leaves_the_bytes_of_a_write_alone),
		cmocka_unit_test(a_patch_survives_a_short_write),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
