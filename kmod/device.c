// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "compat.h"
#include "device.h"
#include "probes.h"

#define LONGEST_LOOKOUT (HZ / 4)
/* Enabling succeeds for any id. Those that mean nothing here share a count. */
#define OTHER_ID 0

struct ft_device *ft_devices[FT_MAX_CPUS * PROBE_STREAMS];

static bool has_ended(const struct ft_device *device)
{
	return !READ_ONCE(device->enabled_count);
}

static bool is_readable(const struct ft_device *device)
{
	return has_ended(device) || !buffer_is_empty(&device->buffer);
}

/* Soon enough that a sudden burst fills no more than half of the buffer. */
static void post_lookout(struct ft_device *device)
{
	unsigned long wait = READ_ONCE(device->buffer.ring->capacity) / (2 * FT_MODULE_BURST / HZ);

	if (!has_ended(device))
		timer_reduce(&device->lookout,
			     jiffies + min_t(unsigned long, wait, LONGEST_LOOKOUT));
}

static void look_out(struct timer_list *timer)
{
	struct ft_device *device = container_of(timer, struct ft_device, lookout);

	if (is_readable(device))
		wake_up_interruptible_poll(&device->waiters, EPOLLIN | EPOLLRDNORM);
	if (wq_has_sleeper(&device->waiters))
		post_lookout(device);
}

void ft_device_init(struct ft_device *device, unsigned int cpu, enum probe_stream stream)
{
	mutex_init(&device->lock);
	buffer_init(&device->buffer, cpu, stream);
	init_waitqueue_head(&device->waiters);
	timer_setup(&device->lookout, look_out, 0);
}

static int enable(struct ft_device *device, unsigned int id)
{
	int err = device->enabled_count == INT_MAX ? -ENOMEM : event_get(id);

	if (err)
		return err;
	if (id == ST_EVENT_SWITCH_TO || id == ST_EVENT_SWITCH_AWAY)
		probes_note_running_tasks();
	device->enabled[id]++;
	WRITE_ONCE(device->enabled_count, device->enabled_count + 1);
	if (wq_has_sleeper(&device->waiters))
		post_lookout(device);
	return 0;
}

static void disable(struct ft_device *device, unsigned int id)
{
	if (!device->enabled[id])
		return;
	event_put(id);
	device->enabled[id]--;
	WRITE_ONCE(device->enabled_count, device->enabled_count - 1);
	if (has_ended(device))
		wake_up_interruptible_poll(&device->waiters, EPOLLIN | EPOLLRDNORM);
}

static int ft_open(struct inode *inode, struct file *file)
{
	struct ft_device *device = ft_devices[iminor(inode)];
	int err;

	/* Whatever the file's mode: a udev rule for LITMUS^RT may have opened it to all. */
	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	/* Until it is live, loading can still fail, and take the device from under its file. */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -EAGAIN;
	if (!device || (device->buffer.stream == PROBE_SCHED && !cpu_online(device->buffer.cpu)))
		return -ENODEV;
	if (mutex_lock_interruptible(&device->lock))
		return -ERESTARTSYS;
	err = device->open_count ? 0 : buffer_open(&device->buffer);
	if (!err)
		device->open_count++;
	mutex_unlock(&device->lock);
	file->private_data = device;
	file->f_mode |= FMODE_NOWAIT;
	return err;
}

static int ft_release(struct inode *inode, struct file *file)
{
	struct ft_device *device = file->private_data;

	mutex_lock(&device->lock);
	if (!--device->open_count) {
		for (unsigned int id = 0; id < EVENT_IDS; id++)
			while (device->enabled[id])
				disable(device, id);
		timer_delete_sync(&device->lookout);
		buffer_close(&device->buffer);
	}
	mutex_unlock(&device->lock);
	return 0;
}

/* 0 only at the end, which comes after any record that a probe had begun. */
static ssize_t read_ready(struct ft_device *device, struct iov_iter *to)
{
	for (;;) {
		ssize_t got = buffer_read(&device->buffer, to);

		if (got)
			return got;
		if (buffer_is_empty(&device->buffer))
			return has_ended(device) ? 0 : -EAGAIN;
		/* A probe on another CPU is a few instructions from finishing the oldest. */
		cond_resched();
	}
}

static ssize_t read_once(struct ft_device *device, struct iov_iter *to, bool may_wait_for_lock)
{
	ssize_t got;

	if (!may_wait_for_lock && !mutex_trylock(&device->lock))
		return -EAGAIN;
	if (may_wait_for_lock && mutex_lock_interruptible(&device->lock))
		return -ERESTARTSYS;
	got = read_ready(device, to);
	mutex_unlock(&device->lock);
	return got;
}

static bool is_readable_or_watched(struct ft_device *device)
{
	if (is_readable(device))
		return true;
	post_lookout(device);
	return false;
}

static ssize_t ft_read_iter(struct kiocb *request, struct iov_iter *to)
{
	struct ft_device *device = request->ki_filp->private_data;
	bool nowait = request->ki_flags & IOCB_NOWAIT;

	if (iov_iter_count(to) < probe_record_size(device->buffer.stream))
		return 0;
	for (;;) {
		ssize_t got = read_once(device, to, !nowait);

		if (got != -EAGAIN || nowait || request->ki_filp->f_flags & O_NONBLOCK)
			return got;
		if (wait_event_interruptible(device->waiters, is_readable_or_watched(device)))
			return -ERESTARTSYS;
	}
}

static __poll_t ft_poll(struct file *file, poll_table *table)
{
	struct ft_device *device = file->private_data;
	__poll_t ready = device->buffer.stream == PROBE_CPU ? EPOLLOUT | EPOLLWRNORM : 0;

	poll_wait(file, &device->waiters, table);
	/* Also if it is readable: an edge-triggered epoll will not ask again. */
	post_lookout(device);
	return is_readable(device) ? ready | EPOLLIN | EPOLLRDNORM : ready;
}

static ssize_t ft_write_iter(struct kiocb *request, struct iov_iter *from)
{
	struct ft_device *device = request->ki_filp->private_data;
	struct ft_record record;
	ssize_t done = 0;

	if (device->buffer.stream != PROBE_CPU || iov_iter_count(from) % sizeof(record))
		return -EINVAL;
	for (; iov_iter_count(from); done += sizeof(record)) {
		if (!copy_from_iter_full(&record, sizeof(record), from))
			return done ?: -EFAULT;
		/* To the reader, event 0 would look like a record that is never finished. */
		if (!record.event)
			return done ?: -EINVAL;
		probes_add_record(&record);
		cond_resched();
	}
	return done;
}

static long report_status(const struct ft_device *device, void __user *to)
{
	const struct probe_ring *ring = device->buffer.ring;
	struct ft_device_status status = {
		.dropped = READ_ONCE(ring->dropped),
		.capacity = ring->capacity,
	};

	clock_describe(&status);
	events_describe(&status);
	return copy_to_user(to, &status, sizeof(status)) ? -EFAULT : 0;
}

static long report_probe_cost(__u64 __user *to)
{
	__u64 ps;

	return probes_measure_cost(&ps) ?: copy_to_user(to, &ps, sizeof(ps)) ? -EFAULT : 0;
}

static long switch_event(struct ft_device *device, bool on, unsigned long argument)
{
	unsigned int id = argument < EVENT_IDS ? array_index_nospec(argument, EVENT_IDS) : OTHER_ID;
	int err = 0;

	/* Not interruptibly: programs disable from a signal handler, and do not try again. */
	mutex_lock(&device->lock);
	if (on)
		err = enable(device, id);
	else
		disable(device, id);
	mutex_unlock(&device->lock);
	return err;
}

static long ft_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct ft_device *device = file->private_data;

	switch (command) {
	case FT_IOCTL_ENABLE:
	case FT_IOCTL_DISABLE:
		return switch_event(device, command == FT_IOCTL_ENABLE, argument);
	case FT_IOCTL_CALIBRATE:
		/* The clock is one that all CPUs agree on, so there are no offsets to measure. */
		return device->buffer.stream == PROBE_MSG ? 0 : -ENOTTY;
	case FT_IOCTL_STATUS:
		return report_status(device, (void __user *)argument);
	case FT_IOCTL_PROBE_COST:
		return report_probe_cost((__u64 __user *)argument);
	default:
		return -ENOTTY;
	}
}

const struct file_operations ft_device_operations = {
	.owner = THIS_MODULE,
	.open = ft_open,
	.release = ft_release,
	.read_iter = ft_read_iter,
	.write_iter = ft_write_iter,
	.poll = ft_poll,
	.unlocked_ioctl = ft_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
