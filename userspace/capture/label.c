// SPDX-License-Identifier: GPL-2.0-only
#include <sys/xattr.h>

#include "capture/label.h"

#define ATTRIBUTE "user.preen"
#define LABEL_SIZE 256

void label_write(int fd, const struct manifest *manifest, const struct stream_info *stream)
{
	json_t *label = json_pack("{sIsfsIsb}", "records", (json_int_t)stream->counters.records,
				  "hz", manifest->clock.hz, "dropped", (json_int_t)stream->dropped,
				  "loss_possible", stream->loss_possible);
	char text[LABEL_SIZE];
	size_t size = json_dumpb(label, text, sizeof(text), JSON_COMPACT);

	if (size && size <= sizeof(text))
		fsetxattr(fd, ATTRIBUTE, text, size, 0);
	json_decref(label);
}

void label_copy(int from_fd, int to_fd)
{
	char text[LABEL_SIZE];
	ssize_t size = fgetxattr(from_fd, ATTRIBUTE, text, sizeof(text));

	if (size > 0)
		fsetxattr(to_fd, ATTRIBUTE, text, size, 0);
}

void label_read(int fd, uint64_t file_size, struct manifest *manifest, struct stream_info *stream)
{
	char text[LABEL_SIZE];
	ssize_t size = fgetxattr(fd, ATTRIBUTE, text, sizeof(text));
	json_t *label = size > 0 ? json_loadb(text, size, 0, NULL) : NULL;
	json_int_t records, dropped;
	int loss_possible;
	double hz;

	if (label &&
	    !json_unpack(label, "{sIsFsIsb}", "records", &records, "hz", &hz, "dropped", &dropped,
			 "loss_possible", &loss_possible) &&
	    (uint64_t)records == file_size / stream_record_size(stream->kind) &&
	    (hz == 0 || (hz >= 1 && hz <= 1e12))) {
		manifest->clock.hz = hz;
		stream->dropped = dropped < 0 ? -1 : dropped;
		stream->loss_possible = loss_possible;
	}
	json_decref(label);
}
