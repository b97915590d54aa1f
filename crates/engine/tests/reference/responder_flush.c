/* A responder that refuses a WRITE flushes its receives. */
#include "rig.h"

static struct end a, b;

static void pair_with(struct ibv_qp_attr for_a, struct ibv_qp_attr for_b, enum ibv_qp_type type)
{
    a = end_new("A", type);
    b = end_new("B", type);
    for_a.dest_qp_num = b.qp->qp_num;
    for_b.dest_qp_num = a.qp->qp_num;
    climb(a.qp, for_a, IBV_QPS_RTS);
    climb(b.qp, for_b, IBV_QPS_RTS);
}

static void states(void)
{
    show_state(&a);
    show_state(&b);
}

static void recvs_after_access_case(void)
{
    puts("-- receives after a remote access error");
    pair(&a, &b, IBV_QPT_RC);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    MUST(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey ^ 0xff00) == 0);
    show(&a);
    show(&b);
    show(&b);
    states();
}

static void recvs_after_invalid_case(void)
{
    puts("-- receives after an invalid request");
    struct ibv_qp_attr x = good_attr(0), y = x;
    y.qp_access_flags = IBV_ACCESS_REMOTE_READ;
    pair_with(x, y, IBV_QPT_RC);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    MUST(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey) == 0);
    show(&a);
    show(&b);
    show(&b);
    states();
}

int main(void)
{
    rig_open();
    recvs_after_access_case();
    recvs_after_invalid_case();
    return 0;
}
