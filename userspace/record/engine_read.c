// SPDX-License-Identifier: GPL-2.0-only
/* Plain read() and write(). Writes have a thread, so that a slow disk does not stop the reads. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/common.h"
#include "base/files.h"
#include "base/message.h"
#include "record/engine.h"
#include "record/signals.h"

struct plain {
	struct engine engine;
	pthread_t writer;
	int ended_fd; /* an eventfd: some write has ended */
	bool unannounced;
	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct io_request *first, **last;
	bool closing;
};

static struct plain *plain_of(struct engine *engine)
{
	return container_of(engine, struct plain, engine);
}

static struct io_request *next_write(struct plain *plain)
{
	struct io_request *request;

	pthread_mutex_lock(&plain->lock);
	while (!plain->first && !plain->closing)
		pthread_cond_wait(&plain->changed, &plain->lock);
	request = plain->first;
	if (request)
		plain->first = request->next;
	if (!plain->first)
		plain->last = &plain->first;
	pthread_mutex_unlock(&plain->lock);
	return request;
}

static ssize_t write_parts(const struct io_request *request)
{
	ssize_t put = request->offset == FILE_POSITION ?
			      writev(request->fd, request->parts, 2) :
			      pwritev(request->fd, request->parts, 2, request->offset);

	return put < 0 ? -errno : put;
}

static void *run_writer(void *argument)
{
	struct plain *plain = argument;

	for (struct io_request *request; (request = next_write(plain));) {
		struct pollfd writable = { .fd = request->fd, .events = POLLOUT };

		/* Standard output may come with O_NONBLOCK set by someone else. */
		while ((request->result = write_parts(request)) == -EAGAIN)
			poll(&writable, 1, -1);
		request->busy = false;
		eventfd_write(plain->ended_fd, 1);
	}
	return NULL;
}

/* The thread inherits the recorder's CPUs. */
static int plain_open(struct engine **engine, size_t depth, const cpu_set_t *cpus)
{
	struct plain *plain = malloc(sizeof(*plain));
	int err;

	if (!plain)
		return -ENOMEM;
	*plain = (struct plain){
		.engine.ops = &read_engine,
		.ended_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.last = &plain->first,
	};
	err = plain->ended_fd < 0 ? -errno : start_deaf_thread(&plain->writer, run_writer, plain);
	if (err) {
		if (plain->ended_fd >= 0)
			close(plain->ended_fd);
		free(plain);
		return err;
	}
	*engine = &plain->engine;
	return 0;
}

static int plain_read(struct engine *engine, struct io_request *list)
{
	for (; list; list = list->next) {
		ssize_t got = read(list->fd, list->parts[0].iov_base, list->parts[0].iov_len);

		list->result = got < 0 ? -errno : got;
	}
	return 0;
}

static void plain_write(struct engine *engine, struct io_request *request)
{
	struct plain *plain = plain_of(engine);

	request->busy = true;
	request->next = NULL;
	pthread_mutex_lock(&plain->lock);
	*plain->last = request;
	plain->last = &request->next;
	pthread_mutex_unlock(&plain->lock);
	plain->unannounced = true;
}

/* One wake-up serves all of a sweep's writes. */
static int plain_flush(struct engine *engine)
{
	struct plain *plain = plain_of(engine);

	if (plain->unannounced)
		pthread_cond_signal(&plain->changed);
	plain->unannounced = false;
	return 0;
}

static int plain_wait(struct engine *engine, int64_t ns, const sigset_t *mask, bool for_write)
{
	struct timespec timeout = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };
	struct pollfd ended = { .fd = plain_of(engine)->ended_fd, .events = POLLIN };
	int ready = ppoll(&ended, for_write, &timeout, mask);
	eventfd_t count;

	if (ready > 0)
		eventfd_read(ended.fd, &count);
	return ready < 0 && errno != EINTR ? fail_errno(errno, "ppoll") : 0;
}

static void plain_close(struct engine *engine)
{
	struct plain *plain = plain_of(engine);

	pthread_mutex_lock(&plain->lock);
	plain->closing = true;
	pthread_cond_signal(&plain->changed);
	pthread_mutex_unlock(&plain->lock);
	pthread_join(plain->writer, NULL);
	close(plain->ended_fd);
	free(plain);
}

const struct engine_ops read_engine = {
	.name = "read",
	.open = plain_open,
	.read = plain_read,
	.write = plain_write,
	.flush = plain_flush,
	.wait = plain_wait,
	.close = plain_close,
};
