// SPDX-License-Identifier: GPL-2.0-only
/*
 * What programs see of the original: no poll, no read_iter, a sleep to read and one to close, and
 * its messages in the kernel's log.
 */
#include <linux/crc32.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "standin.h"

#define EMPTY_SLEEP_JIFFIES 50

#define FAULT_PARAMETER(name, description)                \
	static char name[NAME_SIZE];                      \
	module_param_string(name, name, NAME_SIZE, 0644); \
	MODULE_PARM_DESC(name, "the name of a device that " description)

FAULT_PARAMETER(fail_open, "cannot be opened");
FAULT_PARAMETER(fail_enable, "can enable only one event");
FAULT_PARAMETER(fail_calibrate, "cannot calibrate");
FAULT_PARAMETER(fail_read, "gives EIO");
FAULT_PARAMETER(vanish, "gives ENODEV for everything");
FAULT_PARAMETER(offline, "belongs to an offline CPU");

static bool ignore_nonblock;
module_param(ignore_nonblock, bool, 0644);
MODULE_PARM_DESC(ignore_nonblock, "sleep despite O_NONBLOCK, as before release 2016.1");

static unsigned int overhead_records = 262144;
module_param(overhead_records, uint, 0644);
static unsigned int sched_records = 512;
module_param(sched_records, uint, 0444);

static bool has_fault(const struct standin *device, const char *fault)
{
	return sysfs_streq(device->name, fault);
}

static void *slot(const struct standin *device, u64 number)
{
	return device->buffer + number % device->capacity * record_size(device);
}

int device_make_buffer(struct standin *device)
{
	unsigned int capacity = device->kind == KIND_SCHED ? sched_records : overhead_records;
	u8 *buffer = vmalloc(array_size(capacity, record_size(device)));

	if (!buffer)
		return -ENOMEM;
	if (device->kind != KIND_SCHED)
		pr_info("time stamp buffer: trying to allocate %u time stamps for minor=%u.\n",
			capacity, device->cpu);
	else if (device->cpu == 0)
		pr_info("Allocated %u sched_trace_xxx() events per CPU\n", capacity);
	raw_spin_lock_irq(&device->buffer_lock);
	device->buffer = buffer;
	device->capacity = capacity;
	device->tally = (struct tally){};
	raw_spin_unlock_irq(&device->buffer_lock);
	return 0;
}

static void free_buffer(struct standin *device)
{
	u8 *buffer = device->buffer;

	raw_spin_lock_irq(&device->buffer_lock);
	device->buffer = NULL;
	raw_spin_unlock_irq(&device->buffer_lock);
	vfree(buffer);
}

void device_store(struct standin *device, void *record)
{
	struct tally *tally = &device->tally;
	unsigned long flags;

	raw_spin_lock_irqsave(&device->buffer_lock, flags);
	if (device->kind != KIND_SCHED)
		((struct ft_record *)record)->seq = device->seq++;
	if (device->buffer && tally->stored - READ_ONCE(tally->delivered) < device->capacity) {
		memcpy(slot(device, tally->stored), record, record_size(device));
		tally->crc = ~crc32_le(~tally->crc, record, record_size(device));
		tally->dropped_inside = tally->dropped;
		smp_store_release(&tally->stored, tally->stored + 1);
	} else if (device->buffer) {
		tally->dropped++;
	}
	raw_spin_unlock_irqrestore(&device->buffer_lock, flags);
}

static void count_user(struct standin *device, unsigned int id, int change)
{
	device->enabled[id] += change;
	device->enabled_count += change;
	stream_count_user(id, change);
}

static int device_open(struct inode *inode, struct file *file)
{
	struct standin *device = &devices[iminor(inode)];
	int err = 0;

	if (has_fault(device, offline) || has_fault(device, vanish))
		return -ENODEV;
	if (has_fault(device, fail_open))
		return -ENOMEM;
	if (mutex_lock_interruptible(&device->lock))
		return -ERESTARTSYS;
	if (!device->buffer)
		err = device_make_buffer(device);
	if (!err) {
		device->readers++;
		file->private_data = device;
		log_call(device, "open", 0);
	}
	mutex_unlock(&device->lock);
	return err;
}

static int device_release(struct inode *inode, struct file *file)
{
	struct standin *device = file->private_data;

	mutex_lock(&device->lock);
	log_call(device, "close", device->enabled_count);
	if (!--device->readers) {
		for (unsigned int id = 0; id < EVENT_IDS; id++)
			if (device->enabled[id])
				count_user(device, id, -device->enabled[id]);
		schedule_timeout_uninterruptible(HZ);
		pr_info("Failed trace writes: %llu\n", device->tally.dropped);
		if (device->kind != KIND_SCHED)
			free_buffer(device);
	}
	log_call(device, "closed", 0);
	mutex_unlock(&device->lock);
	return 0;
}

static ssize_t deliver(struct standin *device, char __user *to, size_t room)
{
	struct tally *tally = &device->tally;
	size_t size = record_size(device), done = 0;

	while (room - done >= size && tally->delivered != smp_load_acquire(&tally->stored)) {
		if (copy_to_user(to + done, slot(device, tally->delivered), size))
			return -EFAULT;
		smp_store_release(&tally->delivered, tally->delivered + 1);
		done += size;
	}
	if (done || room < size)
		return done;
	if (device->enabled_count)
		return -EAGAIN;
	log_call(device, "end", 0);
	return 0;
}

static ssize_t device_read(struct file *file, char __user *to, size_t room, loff_t *position)
{
	struct standin *device = file->private_data;

	for (;;) {
		ssize_t got;

		if (has_fault(device, vanish))
			return -ENODEV;
		if (has_fault(device, fail_read))
			return -EIO;
		if (mutex_lock_interruptible(&device->lock))
			return -ERESTARTSYS;
		got = deliver(device, to, room);
		mutex_unlock(&device->lock);
		if (got != -EAGAIN || (file->f_flags & O_NONBLOCK && !ignore_nonblock))
			return got;
		schedule_timeout_interruptible(EMPTY_SLEEP_JIFFIES);
		if (signal_pending(current))
			return -ERESTARTSYS;
	}
}

static ssize_t device_write(struct file *file, const char __user *from, size_t size,
			    loff_t *position)
{
	struct standin *device = file->private_data;
	struct ft_record record;

	if (device->kind != KIND_CPU || size % sizeof(record))
		return -EINVAL;
	for (size_t done = 0; done < size; done += sizeof(record)) {
		if (copy_from_user(&record, from + done, sizeof(record)))
			return -EFAULT;
		record.cpu = raw_smp_processor_id() % (device_count / KINDS);
		record.flags = ft_make_flags(ft_task_type(&record), 0);
		device_store(&devices[record.cpu], &record);
	}
	return size;
}

static long control(struct standin *device, unsigned int command, unsigned long argument)
{
	switch (command) {
	case FT_IOCTL_ENABLE:
		if (has_fault(device, fail_enable) && device->enabled_count)
			return -ENOMEM;
		pr_info("Enabling feather-trace event %lu.\n", argument);
		count_user(device, argument % EVENT_IDS, 1);
		log_call(device, "enable", argument);
		return 0;
	case FT_IOCTL_DISABLE:
		if (device->enabled[argument % EVENT_IDS])
			count_user(device, argument % EVENT_IDS, -1);
		log_call(device, "disable", argument);
		return 0;
	case FT_IOCTL_CALIBRATE:
		if (device->kind != KIND_MSG || has_fault(device, fail_calibrate))
			return -ENOIOCTLCMD;
		log_call(device, "calibrate", raw_smp_processor_id());
		return 0;
	default:
		return -ENOIOCTLCMD;
	}
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct standin *device = file->private_data;
	long err;

	if (has_fault(device, vanish))
		return -ENODEV;
	if (mutex_lock_interruptible(&device->lock))
		return -ERESTARTSYS;
	err = control(device, command, argument);
	mutex_unlock(&device->lock);
	return err;
}

const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.write = device_write,
	.unlocked_ioctl = device_ioctl,
};
