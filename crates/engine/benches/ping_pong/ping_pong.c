/* ROUNDS round trips between the first two hosts. With an argument it is the client, and sends first. */
#include "rig.h"

#define SIZE 4096

static void complete(struct end *e)
{
    struct ibv_wc wc;
    while (ibv_poll_cq(e->cq, 1, &wc) == 0) {}
    MUST(wc.status == IBV_WC_SUCCESS);
}

int main(int argc, char **argv)
{
    int is_client = argc > 1;
    rig_open();
    struct end e = end_new("", IBV_QPT_RC);
    /* The hosts' QP numbers start at 0x48 and 0x148, and their addresses end in 1 and 2. */
    struct ibv_qp_attr attr = good_attr(e.qp->qp_num ^ 0x100);
    attr.path_mtu = rig.port.active_mtu;
    attr.ah_attr.dlid = attr.ah_attr.grh.dgid.raw[15] = is_client ? 1 : 2;
    climb(e.qp, attr, IBV_QPS_RTS);
    MUST(!recv_at(&e, 1, SIZE, SIZE));
    for (int round = 0; round < ROUNDS; round++) {
        MUST(!recv_at(&e, 1, SIZE, SIZE));
        if (!is_client)
            complete(&e);
        *(int *)e.buf = round;
        MUST(!send_at(&e, 2, 0, SIZE));
        complete(&e);
        if (is_client) {
            complete(&e);
            MUST(*(int *)(e.buf + SIZE) == round);
        }
    }
}
