// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/message.h"
#include "capture/loss.h"

#define LARGER_BUFFERS \
	"build the kernel with larger buffers (CONFIG_SCHED_TASK_TRACE_SHIFT, CONFIG_SCHED_OVERHEAD_TRACE_SHIFT)"

static const char *advise(const struct manifest *manifest)
{
	if (manifest_says(manifest, "probe", "litmus"))
		return json_is_integer(json_object_get(manifest->about, "release_master")) ?
			       "record on the release master and to a fast disk, or " LARGER_BUFFERS :
			       "LITMUS^RT's tasks outrank the recorder: keep a CPU free of them with /proc/litmus/release_master, or " LARGER_BUFFERS;
	if (manifest_says(manifest, "source", "device") || manifest_says(manifest, "source", "bpf"))
		return "--priority, --buffer-size, fewer events or a faster disk help the recorder keep up";
	return NULL;
}

void loss_add(struct loss *loss, const struct manifest *manifest, const struct stream_info *stream)
{
	loss->records += stream_loss(stream);
	loss->possible |= stream->loss_possible;
	loss->unstamped += stream->counters.unstamped;
	if (!loss->advice && (stream_loss(stream) || stream->loss_possible))
		loss->advice = advise(manifest);
}

struct loss loss_of(const struct manifest *manifest)
{
	struct loss loss = { 0 };

	for (size_t i = 0; i < manifest->stream_count; i++)
		loss_add(&loss, manifest, &manifest->streams[i]);
	return loss;
}

void loss_note(const struct loss *loss, const char *name, const char *consequence)
{
	const char *colon = *name ? ": " : "";

	if (loss->unstamped)
		note("%s%s%" PRIu64
		     " SYSCALL_IN_STARTs were never stamped by their programs, and give no samples",
		     name, colon, loss->unstamped);
	if (loss->records)
		note("%s%s%s%" PRIu64 " %s lost%s", name, colon, loss->possible ? "at least " : "",
		     loss->records, loss->records == 1 ? "record was" : "records were",
		     consequence);
	else if (loss->possible)
		note("%s%srecords may have been lost%s", name, colon, consequence);
	if (loss->advice)
		note("%s", loss->advice);
}

void loss_note_unseen(const struct manifest *manifest, const char *name)
{
	if (manifest_unseen_events(manifest))
		note("%s: the kernel hid %" PRIu64
		     " switches or probes from eBPF, so the worst case may be missing",
		     name, manifest_unseen_events(manifest));
}
