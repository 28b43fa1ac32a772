// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/family.h"

/* Fields of /proc/PID/stat, counted from the one behind the name. */
#define STATE_FIELD 0
#define PARENT_FIELD 1
#define THREADS_FIELD 17
#define BORN_FIELD 19

void family_begin(struct family *family)
{
	siginfo_t child;

	/*
	 * A shell can leave us children, as for 2> >(tee log). Their orphans are not ours to end.
	 */
	family->adopts = waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) &&
			 !prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* False unless @name is a process that still runs. */
static bool read_process(const char *name, struct relative *process)
{
	char text[1024], *fields[BORN_FIELD + 1], *rest;
	FILE *file;

	*process = (struct relative){ .pid = (pid_t)strtol(name, NULL, 10) };
	snprintf(text, sizeof(text), "/proc/%d/stat", process->pid);
	file = process->pid > 0 ? fopen(text, "re") : NULL;
	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	rest = strrchr(text, ')');
	strsep(&rest, " ");
	for (int i = 0; i <= BORN_FIELD; i++)
		if (!(fields[i] = strsep(&rest, " ")))
			return false;
	process->parent = (pid_t)strtol(fields[PARENT_FIELD], NULL, 10);
	process->born = strtoull(fields[BORN_FIELD], NULL, 10);
	return *fields[STATE_FIELD] != 'Z' || strtol(fields[THREADS_FIELD], NULL, 10) > 1;
}

static int compare_pids(const void *left, const void *right)
{
	return ((const struct relative *)left)->pid - ((const struct relative *)right)->pid;
}

static const struct relative *find(const struct family *family, pid_t pid)
{
	if (!family->members.count)
		return NULL;
	return bsearch(&(struct relative){ .pid = pid }, family->members.items,
		       family->members.count, sizeof(struct relative), compare_pids);
}

/* The /proc of another pid namespace has numbers that mean other processes here. */
static bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

static void list_processes(struct family *all, const struct family *known, pid_t head)
{
	DIR *proc = proc_is_ours() ? opendir("/proc") : NULL;
	pid_t adopter = known->adopts ? getpid() : 0;
	struct relative process;

	if (!proc)
		return;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		const struct relative *earlier;

		if (!read_process(entry->d_name, &process) || process.pid == head)
			continue;
		earlier = find(known, process.pid);
		if (earlier && earlier->born == process.born)
			process = *earlier;
		process.belongs |=
			process.parent && (process.parent == head || process.parent == adopter);
		if (array_add(&all->members, process))
			break;
	}
	closedir(proc);
	if (all->members.count)
		qsort(all->members.items, all->members.count, sizeof(process), compare_pids);
}

void family_update(struct family *family, pid_t head)
{
	struct family all = { .adopts = family->adopts };
	size_t kept = 0;

	list_processes(&all, family, head);
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		array_for_each(process, &all.members) {
			const struct relative *parent = find(&all, process->parent);

			if (!process->belongs && parent && parent->belongs)
				process->belongs = has_grown = true;
		}
	}
	array_for_each(process, &all.members)
		if (process->belongs)
			all.members.items[kept++] = *process;
	all.members.count = kept;
	free(family->members.items);
	*family = all;
}

void family_ask_to_end(struct family *family)
{
	array_for_each(member, &family->members) {
		if (!member->was_asked && !kill(member->pid, SIGTERM))
			kill(member->pid, SIGCONT);
		member->was_asked = true;
	}
}

void family_kill(const struct family *family)
{
	array_for_each(member, &family->members)
		kill(member->pid, SIGKILL);
}
