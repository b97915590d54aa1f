/* Hosts 0 and 1 make ROUNDS round trips on each of QPS connections, and so do 2 and 3, and so on. The argument is
 * the host's number. */
#include "rig.h"

#define SIZE 4096

static struct end ends[QPS];

int main(int argc, char **argv)
{
    int host = atoi(argv[1]), peer = host ^ 1, is_client = host & 1;
    rig_open();
    struct ibv_cq *cq = ibv_create_cq(rig.ctx, 2 * QPS, NULL, NULL, 0);
    for (int i = 0; i < QPS; i++) {
        struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, cq);
        ends[i] = end_from("", &init);
        /* Each host's QP numbers start 0x100 after those of the one before it. */
        struct ibv_qp_attr attr = good_attr(ends[i].qp->qp_num + 0x100 * (peer - host));
        attr.path_mtu = rig.port.active_mtu;
        attr.ah_attr.dlid = peer + 1;
        climb(ends[i].qp, attr, IBV_QPS_RTS);
        MUST(!recv_at(&ends[i], i, SIZE, SIZE));
    }
    for (int i = 0; is_client && i < QPS; i++)
        MUST(!send_at(&ends[i], i, 0, SIZE));
    static int heard[QPS];
    for (int left = 2 * QPS * ROUNDS; left > 0; left--) {
        struct ibv_wc wc;
        while (ibv_poll_cq(cq, 1, &wc) == 0) {}
        MUST(wc.status == IBV_WC_SUCCESS);
        if (wc.opcode != IBV_WC_RECV)
            continue;
        MUST(!recv_at(&ends[wc.wr_id], wc.wr_id, SIZE, SIZE));
        if (!is_client || ++heard[wc.wr_id] < ROUNDS)
            MUST(!send_at(&ends[wc.wr_id], wc.wr_id, 0, SIZE));
    }
}
