/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernels at build time. hooks.c finds the rest when the module loads. */
#ifndef PREEN_KMOD_COMPAT_H
#define PREEN_KMOD_COMPAT_H

#include <linux/device.h>
#include <linux/hrtimer.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/timer.h>
#include <linux/version.h>

/* debian/preen-dkms.dkms must skip every kernel that is refused here. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 10, 0)
#error "preen's module needs Linux 5.10 or later"
#endif

#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
#error "preen's probes leave out arguments that they do not use, which CFI forbids"
#endif

/* With the older call in place of these two, a device's next open may wait one grace period. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 13, 0)
#define start_poll_synchronize_rcu() get_state_synchronize_rcu()
#endif
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 0, 0)
#define get_completed_synchronize_rcu() get_state_synchronize_rcu()
#endif

/* The field of struct task_struct. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 14, 0)
#define __state state
#endif

/* The state of the task that leaves has been an argument of sched_switch only since 5.18. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 18, 0)
#define switch_state(task, argument) READ_ONCE((task)->__state)
#else
#define switch_state(task, argument) (argument)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define timer_delete_sync(timer) del_timer_sync(timer)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)
#define is_deadline_server(entity) false
#else
#define is_deadline_server(entity) ((entity)->dl_server)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define class_create_named(name) class_create(THIS_MODULE, name)
#else
#define class_create_named(name) class_create(name)
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0)
#include <linux/hrtimer_bases.h>
#endif

#endif
