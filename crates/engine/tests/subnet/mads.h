/* Building, sending and reading MADs through libibumad. */
#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <infiniband/umad.h>

enum { LID_ROUTED = 0x01, SA = 0x03, VENDOR = 0x09, DIRECTED = 0x81 };
enum { GET = 0x01, SET = 0x02, GET_RESP = 0x81 };
enum { DESCRIPTION = 0x10, NODE_INFO = 0x11, PORT_INFO = 0x15, PKEYS = 0x16, PATH = 0x35 };

static int port, agent;

static uint8_t *bytes(void *umad) { return umad_get_mad(umad); }
static void *buffer(void) { return umad_alloc(1, umad_size() + 256); }

static uint64_t field(void *umad, int at, int size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes(umad)[at++];
    return value;
}

static void put(void *umad, int at, int size, uint64_t value)
{
    for (; size--; value >>= 8)
        bytes(umad)[at + size] = value;
}

static uint64_t tid(void *umad) { return field(umad, 8, 8); }

static void *request(int class, int attribute, uint64_t id, int lid)
{
    void *umad = buffer();
    memcpy(bytes(umad), (uint8_t[]){1, class, class == SA ? 2 : 1, GET}, 4);
    put(umad, 8, 8, id);
    put(umad, 16, 2, attribute);
    umad_set_addr(umad, lid, (class & 0x7f) != 1, 0, 0x80010000);
    return umad;
}

/* `path` has a digit for each port. */
static void *directed(int attribute, uint64_t id, const char *path)
{
    void *umad = request(DIRECTED, attribute, id, 0xffff);
    put(umad, 32, 4, 0xffffffff);
    while (*path)
        bytes(umad)[128 + ++bytes(umad)[7]] = *path++ - '0';
    return umad;
}

static void open_port(void)
{
    assert(umad_init() == 0);
    port = umad_open_port(NULL, 0);
    agent = umad_register(port, DIRECTED, 1, 0, NULL);
    assert(port > 2 && agent == 0);
}

static int post(void *umad) { return umad_send(port, agent, umad, 256, 1000, 0); }

static void *next(void)
{
    void *umad = buffer();
    int length = 256;
    assert(umad_recv(port, umad, &length, -1) >= 0 && length == (umad_status(umad) ? 24 : 256));
    return umad;
}

static void *ask(int by, void *umad)
{
    assert(umad_send(port, by, umad, 256, 1000, 0) == 0);
    return next();
}

static int milliseconds(void)
{
    static struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!start.tv_sec && !start.tv_nsec)
        start = now;
    return ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec) / 1000000;
}

/* The second half of a remote call as libibmad makes it: read, and throw away what has another TID. */
static _Atomic int discards;

static int await(uint32_t id, int timeout, int keeps_length)
{
    void *umad = buffer();
    for (int length = 256;; discards++) {
        if (!keeps_length)
            length = 256;
        if (umad_recv(port, umad, &length, timeout) < 0)
            return -errno;
        if ((uint32_t)tid(umad) == id)
            return umad_status(umad);
    }
}
