/* A whole small program in the manner of a driver: rings, intrusive lists, tables and byte order. */
#include <arpa/inet.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include "show.h"

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]) + sizeof(struct { int : -!!__builtin_types_compatible_p(typeof(a), typeof(&(a)[0])); }))
#define ALIGN(x, a) (((x) + ((typeof(x))(a) - 1)) & ~((typeof(x))(a) - 1))
#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))
#define unlikely(x) __builtin_expect(!!(x), 0)
#define IS_CONSTANT(x) (sizeof(int) == sizeof(*(8 ? ((void *)((long)(x) * 0l)) : (int *)8)))
#define trace(format, ...) do { printf("%s: " format "\n", __func__, ##__VA_ARGS__); } while (0)

enum opcode { SEND, WRITE, READ = 4 };

struct descriptor {
	uint64_t address;
	uint32_t length;
	uint8_t opcode : 7, owner : 1;
} __attribute__((packed));

struct ring {
	unsigned head, tail, mask;
	TAILQ_ENTRY(ring) link;
	struct descriptor slots[];
};

static TAILQ_HEAD(, ring) rings = TAILQ_HEAD_INITIALIZER(rings);
static const char *const opcode_names[] = { [SEND] = "send", [WRITE] = "write", [READ] = "read" };

static struct ring *ring_create(unsigned wanted)
{
	unsigned size = 1u << (32 - __builtin_clz(wanted - 1));
	struct ring *ring = calloc(1, ALIGN(sizeof *ring + size * sizeof *ring->slots, 64));
	ring->mask = size - 1;
	ring->head = ring->tail = -2;
	TAILQ_INSERT_TAIL(&rings, ring, link);
	return ring;
}

static int ring_post(struct ring *ring, enum opcode opcode, uint64_t address, uint32_t length)
{
	if (unlikely(ring->head - READ_ONCE(ring->tail) > ring->mask))
		return -ENOMEM;
	ring->slots[ring->head++ & ring->mask] = (struct descriptor){ htobe64(address), htonl(length), opcode, true };
	return 0;
}

static bool ring_poll(struct ring *ring)
{
	struct descriptor *slot = &ring->slots[ring->tail & ring->mask];
	if (!slot->owner)
		return false;
	trace("%s %#" PRIx64 " %" PRIu32, opcode_names[slot->opcode] ?: "?", be64toh(slot->address), ntohl(slot->length));
	slot->owner = false;
	ring->tail++;
	return true;
}

int main(void)
{
	struct ring *ring;
	ring_create(3);
	ring_create(2);
	TAILQ_FOREACH(ring, &rings, link) {
		for (size_t i = 0; i < ARRAY_SIZE(opcode_names); i++)
			INT(ring_post(ring, i, 0x7f0000001000 + (i << 12), 1 << i));
		BYTES(ring->slots[0]);
		while (ring_poll(ring))
			;
	}
	while ((ring = TAILQ_FIRST(&rings))) {
		TAILQ_REMOVE(&rings, ring, link);
		free(ring);
	}
	INT(IS_CONSTANT(3 + 4)); INT(IS_CONSTANT(errno)); INT(TAILQ_EMPTY(&rings));
	trace("done");
	return EXIT_SUCCESS;
}
