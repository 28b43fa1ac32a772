// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <liburing.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/message.h"
#include "record/engine.h"

struct uring {
	struct engine engine;
	struct io_uring ring;
	unsigned int under_way;
	bool write_ended; /* since the last wait */
};

static struct uring *uring_of(struct engine *engine)
{
	return container_of(engine, struct uring, engine);
}

static int confine_workers(struct io_uring *ring, const cpu_set_t *cpus)
{
	/* Files and devices have separate pools, so a slow disk never holds up a device read. */
	unsigned int files_and_devices[2] = { 1, 1 };
	int err = io_uring_register_iowq_max_workers(ring, files_and_devices);

	return err < 0 ? err : io_uring_register_iowq_aff(ring, sizeof(*cpus), cpus);
}

static void uring_close(struct engine *engine)
{
	io_uring_queue_exit(&uring_of(engine)->ring);
	free(uring_of(engine));
}

static int uring_open(struct engine **engine, size_t depth, const cpu_set_t *cpus)
{
	struct uring *uring = calloc(1, sizeof(*uring));
	/* With an entry for every request, neither queue can overflow. */
	int err = uring ? io_uring_queue_init(depth, &uring->ring, 0) : -ENOMEM;

	if (err) {
		free(uring);
		return err;
	}
	uring->engine.ops = &uring_engine;
	err = confine_workers(&uring->ring, cpus);
	if (err < 0) {
		uring_close(&uring->engine);
		return err;
	}
	*engine = &uring->engine;
	return 0;
}

/* Only writes have a second part. */
static bool is_write(const struct io_request *request)
{
	return request->parts[1].iov_base;
}

static void queue(struct uring *uring, struct io_uring_sqe *sqe, struct io_request *request)
{
	io_uring_sqe_set_data(sqe, request);
	request->busy = true;
	uring->under_way++;
}

static void reap(struct uring *uring)
{
	struct io_uring_cqe *cqe;

	while (!io_uring_peek_cqe(&uring->ring, &cqe)) {
		struct io_request *request = io_uring_cqe_get_data(cqe);

		request->result = cqe->res;
		request->busy = false;
		uring->write_ended |= is_write(request);
		uring->under_way--;
		io_uring_cqe_seen(&uring->ring, cqe);
	}
}

/* EAGAIN leaves the requests queued, for the next call. */
static int finish_call(struct uring *uring, int result)
{
	reap(uring);
	if (result >= 0 || result == -EINTR || result == -ETIME || result == -EAGAIN)
		return 0;
	return fail_errno(-result, "io_uring");
}

static unsigned int count_busy(const struct io_request *list)
{
	unsigned int count = 0;

	for (; list; list = list->next)
		count += list->busy;
	return count;
}

static int uring_read(struct engine *engine, struct io_request *list)
{
	struct uring *uring = uring_of(engine);
	int err = 0;

	for (struct io_request *request = list; request; request = request->next) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&uring->ring);

		io_uring_prep_read(sqe, request->fd, request->parts[0].iov_base,
				   request->parts[0].iov_len, request->offset);
		sqe->rw_flags = request->nowait ? RWF_NOWAIT : 0;
		queue(uring, sqe, request);
	}
	for (unsigned int busy; !err && (busy = count_busy(list));)
		err = finish_call(uring, io_uring_submit_and_wait(&uring->ring, busy));
	return err;
}

static void uring_write(struct engine *engine, struct io_request *request)
{
	struct uring *uring = uring_of(engine);
	struct io_uring_sqe *sqe = io_uring_get_sqe(&uring->ring);

	io_uring_prep_writev(sqe, request->fd, request->parts, 2, request->offset);
	/* A write that grows its file needs a worker anyway. */
	io_uring_sqe_set_flags(sqe, IOSQE_ASYNC);
	queue(uring, sqe, request);
}

static int uring_flush(struct engine *engine)
{
	return finish_call(uring_of(engine), io_uring_submit(&uring_of(engine)->ring));
}

static int uring_wait(struct engine *engine, int64_t ns, const sigset_t *mask, bool for_write)
{
	struct uring *uring = uring_of(engine);
	struct __kernel_timespec timeout = { ns / NS_PER_S, ns % NS_PER_S };
	/* Asking for more than can come keeps finished writes from waking us. */
	unsigned int wanted = for_write ? 1 : uring->under_way + 1;
	struct io_uring_cqe *cqe;
	int err = 0;

	if (!for_write || !uring->write_ended)
		err = finish_call(uring, io_uring_wait_cqes(&uring->ring, &cqe, wanted, &timeout,
							    (sigset_t *)mask));
	uring->write_ended = false;
	return err;
}

const struct engine_ops uring_engine = {
	.name = "uring",
	.open = uring_open,
	.read = uring_read,
	.write = uring_write,
	.flush = uring_flush,
	.wait = uring_wait,
	.close = uring_close,
};
