/* Host 0 brings the subnet up by directed routes, and then sends to host 1. */
#include <infiniband/umad.h>
#include "end.h"

enum { GET = 1, SET = 2, SWITCH_INFO = 0x12, PORT_INFO = 0x15, FORWARDING_TABLE = 0x19, ARMED = 3, ACTIVE = 4 };

static int port, agent;

/* `path` has a digit for each port. The reply replaces `data`. */
static void smp(int method, const char *path, int attribute, int modifier, uint8_t data[64])
{
    uint64_t umad[40] = {0};
    uint8_t *mad = umad_get_mad(umad);
    int length = 256;

    memcpy(mad, (uint8_t[]){1, 0x81, 1, method}, 4);
    mad[17] = attribute;
    mad[23] = modifier;
    memset(mad + 32, 0xff, 4);
    memcpy(mad + 64, data, 64);
    while (*path)
        mad[128 + ++mad[7]] = *path++ - '0';
    umad_set_addr(umad, 0xffff, 0, 0, 0);
    umad_send(port, agent, umad, 256, 1000, 0);
    umad_recv(port, umad, &length, -1);
    lab_require(!umad_status(umad) && mad[5] == 0, "an SMP fails");
    memcpy(data, mad + 64, 64);
}

static void bring_up(const char *path, int lid)
{
    uint8_t info[64] = {0};

    smp(GET, path, PORT_INFO, 0, info);
    info[17] = lid;
    for (int state = ARMED; state <= ACTIVE; state++) {
        info[32] = state;
        info[33] = 0; /* leaves the physical state as it is */
        smp(SET, path, PORT_INFO, 0, info);
    }
}

int main(void)
{
    pair_dial(&end, !lab_host());
    lab_begin();
    if (lab_host() == 0) {
        port = umad_open_port(NULL, 0);
        agent = umad_register(port, 0x81, 1, 0, NULL);
        bring_up("", 5);
        bring_up("13", 6);
        for (int number = 1; number <= 3; number += 2)
            for (int state = ARMED; state <= LAST_STATE; state++)
                smp(SET, "1", PORT_INFO, number, (uint8_t[64]){[32] = state});
        smp(SET, "1", SWITCH_INFO, 0, (uint8_t[64]){[7] = 6});
        smp(SET, "1", FORWARDING_TABLE, 0, (uint8_t[64]){[5] = 1, [6] = EXIT});
        umad_close_port(port);
    }
    pair_meet(&end);
    OPEN();
    pair_post_recv(&end, 1, words, 8);
    pair_connect(&end);
    if (lab_host() == 0)
        pair_post_send(&end, 2, words, 8);
    pair_complete(&end);
    pair_close(&end);
    lab_done();
}
