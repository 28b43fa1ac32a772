// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes the devices, and tells tests what happened to them:
 *
 *   /proc/litmus/tally  a line for each device: name stored delivered dropped dropped_inside crc
 *   /proc/litmus/calls  a line for each call: milliseconds call name argument
 *
 * The calls are open, enable ID, disable ID, calibrate CPU, end (a read gave 0), close (with the
 * number of events left enabled) and closed.
 */
#include <linux/device.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#include "standin.h"

#define CALLS_SIZE SZ_4M

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define make_class(name) class_create(THIS_MODULE, name)
#else
#define make_class(name) class_create(name)
#endif

static unsigned int cpus;
module_param(cpus, uint, 0444);
MODULE_PARM_DESC(cpus, "make devices for this many CPUs, whatever the machine has");

static int release_master = -1;
module_param(release_master, int, 0644);

static const char *const stems[KINDS] = { FT_CPU_DEVICE, FT_MSG_DEVICE, FT_SCHED_DEVICE };

struct standin *devices;
unsigned int device_count;

static struct class *classes[KINDS];
static int major;

static DEFINE_MUTEX(calls_lock);
static char *calls;
static size_t calls_length;

void log_call(const struct standin *device, const char *call, unsigned long argument)
{
	mutex_lock(&calls_lock);
	calls_length +=
		scnprintf(calls + calls_length, CALLS_SIZE - calls_length, "%lld %s %s %lu\n",
			  ktime_to_ms(ktime_get()), call, device->name, argument);
	mutex_unlock(&calls_lock);
}

static int show_calls(struct seq_file *file, void *unused)
{
	seq_write(file, calls, calls_length);
	return 0;
}

static int show_tally(struct seq_file *file, void *unused)
{
	for (unsigned int i = 0; i < device_count; i++) {
		const struct tally *tally = &devices[i].tally;

		seq_printf(file, "%s %llu %llu %llu %llu %08x\n", devices[i].name, tally->stored,
			   tally->delivered, tally->dropped, tally->dropped_inside, tally->crc);
	}
	return 0;
}

static int show_plugin(struct seq_file *file, void *unused)
{
	seq_puts(file, "GSN-EDF\n");
	return 0;
}

static int show_release_master(struct seq_file *file, void *unused)
{
	if (release_master < 0)
		seq_puts(file, "NO_CPU\n");
	else
		seq_printf(file, "%d\n", release_master);
	return 0;
}

static int show_stats(struct seq_file *file, void *unused)
{
	seq_printf(file, "real-time tasks   = %u\nready for release = %u\n", tasks, waiting_tasks);
	return 0;
}

static int add_device(unsigned int minor)
{
	struct standin *device = &devices[minor];

	device->kind = minor / cpus;
	device->cpu = minor % cpus;
	/* Sequence numbers do not start at 0, and here they soon wrap. */
	device->seq = U32_MAX - 1000;
	snprintf(device->name, sizeof(device->name), "%s%u", stems[device->kind], device->cpu);
	mutex_init(&device->lock);
	raw_spin_lock_init(&device->buffer_lock);
	if (device->kind == KIND_SCHED && device_make_buffer(device))
		return -ENOMEM;
	return PTR_ERR_OR_ZERO(device_create(classes[device->kind], NULL, MKDEV(major, minor), NULL,
					     FT_DEVICE_DIR "/%s", device->name));
}

static int add_everything(void)
{
	struct proc_dir_entry *directory = proc_mkdir("litmus", NULL);
	int err = 0;

	devices = vzalloc(array_size(cpus * KINDS, sizeof(*devices)));
	calls = vmalloc(CALLS_SIZE);
	if (!directory || !devices || !calls)
		return -ENOMEM;
	proc_create_single("calls", 0444, directory, show_calls);
	proc_create_single("tally", 0444, directory, show_tally);
	proc_create_single("active_plugin", 0444, directory, show_plugin);
	proc_create_single("release_master", 0444, directory, show_release_master);
	proc_create_single("stats", 0444, directory, show_stats);
	for (enum kind kind = 0; kind < KINDS && !err; kind++) {
		classes[kind] = make_class(stems[kind]);
		err = PTR_ERR_OR_ZERO(classes[kind]);
	}
	while (device_count < cpus * KINDS && !err)
		err = add_device(device_count++);
	return err;
}

static void standin_exit(void)
{
	remove_proc_subtree("litmus", NULL);
	for (unsigned int minor = 0; minor < device_count; minor++) {
		device_destroy(classes[devices[minor].kind], MKDEV(major, minor));
		vfree(devices[minor].buffer);
	}
	for (enum kind kind = 0; kind < KINDS; kind++)
		class_destroy(classes[kind]);
	__unregister_chrdev(major, 0, cpus * KINDS, KBUILD_MODNAME);
	vfree(devices);
	vfree(calls);
}

static int __init standin_init(void)
{
	int err;

	cpus = cpus ?: num_online_cpus();
	stream_init();
	major = __register_chrdev(0, 0, cpus * KINDS, KBUILD_MODNAME, &device_operations);
	if (major < 0)
		return major;
	err = add_everything();
	if (err)
		standin_exit();
	return err;
}

module_init(standin_init);
module_exit(standin_exit);
MODULE_DESCRIPTION("A stand-in for the Feather-Trace devices of LITMUS^RT, for tests");
MODULE_LICENSE("GPL");
