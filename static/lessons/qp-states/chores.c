/* The objects, the TCP line and the two messages. */
#include "connect.h"

struct pair end;
char text[2][8];

void open_end(void)
{
    pair_open(&end, .peer = !lab_host(), .memory = text,
              .size = sizeof text, .depth = 2, .stays_in_reset = true);
}

void swap(const void *own, void *peer, size_t size)
{
    pair_tell(&end, own, size);
    pair_hear(&end, peer, size);
}

void post_receive(void)
{
    pair_post_recv(&end, 1, text[1], sizeof text[1]);
}

void send_text(void)
{
    pair_post_send(&end, 2, text[0], sizeof "ping");
}

/* The SEND's completion and the receive's may come in either order. */
void await(enum ibv_wc_opcode opcode)
{
    static bool done[2];

    while (!done[opcode == IBV_WC_RECV]) {
        struct ibv_wc wc = pair_wait(&end);

        if (wc.status != IBV_WC_SUCCESS)
            lab_fail("the %s's %s fails with \"%s\"",
                     lab_host() ? "server" : "client",
                     wc.wr_id == 1 ? "receive" : "SEND",
                     ibv_wc_status_str(wc.status));
        done[wc.opcode == IBV_WC_RECV] = true;
    }
}
