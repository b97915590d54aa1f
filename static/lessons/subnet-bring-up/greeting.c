/* The test of the subnet: one SEND on an RC QP, from admin to server. */
#include "smp.h"

static char text[8];

/* It starts by waiting for admin, so that both ports have LIDs. */
void connect_qps(struct pair *p)
{
    pair_meet(p);
    pair_open(p, .peer = !lab_host(), .memory = text, .size = sizeof text);
    if (lab_host() == SERVER_HOST)
        pair_post_recv(p, 1, text, sizeof text);
    p->attr.retry_cnt = 1;
    pair_connect(p);
}

void greet_server(struct pair *p)
{
    strcpy(text, "hello");
    pair_post_send(p, 2, text, sizeof text);
    struct ibv_wc wc = pair_wait(p);
    if (wc.status != IBV_WC_SUCCESS)
        lab_fail("the SEND from LID %d to LID %d fails with \"%s\"",
            p->own.lid, p->peer.lid, ibv_wc_status_str(wc.status));
    printf("LID %d has acknowledged the SEND\n", p->peer.lid);
}
