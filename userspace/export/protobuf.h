/* SPDX-License-Identifier: GPL-2.0-only */
/* Protobuf's wire format, as far as Perfetto needs it. The caller sees to it that there is room. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#define PROTO_MAX_TEXT 1024

enum proto_wire_type {
	PROTO_VARINT = 0,
	PROTO_FIXED64 = 1,
	PROTO_BYTES = 2,
};

/* Each function takes where to write, and returns where it stopped. */

static inline uint8_t *proto_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (uint8_t)value | 0x80;
	*at++ = (uint8_t)value;
	return at;
}

static inline uint8_t *proto_tag(uint8_t *at, unsigned int field, enum proto_wire_type type)
{
	return proto_varint(at, field << 3 | type);
}

static inline uint8_t *proto_integer(uint8_t *at, unsigned int field, int64_t value)
{
	return proto_varint(proto_tag(at, field, PROTO_VARINT), (uint64_t)value);
}

static inline uint8_t *proto_fixed64(uint8_t *at, unsigned int field, uint64_t value)
{
	value = htole64(value);
	return mempcpy(proto_tag(at, field, PROTO_FIXED64), &value, sizeof(value));
}

static inline uint8_t *proto_text(uint8_t *at, unsigned int field, const char *text)
{
	size_t size = MIN(strlen(text), PROTO_MAX_TEXT);

	return mempcpy(proto_varint(proto_tag(at, field, PROTO_BYTES), size), text, size);
}

/* Opens a message of under 16 KiB. What it returns is also the @body for proto_end(). */
static inline uint8_t *proto_begin(uint8_t *at, unsigned int field)
{
	return proto_tag(at, field, PROTO_BYTES) + 1;
}

static inline uint8_t *proto_end(uint8_t *at, uint8_t *body)
{
	size_t size = at - body;

	if (size >= 0x80)
		memmove(body + 1, body, size);
	return proto_varint(body - 1, size) + size;
}
