/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernels at build time. hooks.c finds the rest when the module loads. */
#ifndef PREEN_KMOD_COMPAT_H
#define PREEN_KMOD_COMPAT_H

#include <linux/device.h>
#include <linux/timer.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "preen's module needs Linux 6.1 or later"
#endif

#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
#error "preen's probes leave out arguments that they do not use, which CFI forbids"
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define timer_delete_sync(timer) del_timer_sync(timer)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define class_create_named(name) class_create(THIS_MODULE, name)
#else
#define class_create_named(name) class_create(name)
#endif

#endif
