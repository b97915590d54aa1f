/* Peers that disagree about the MTU, the PSN or the transport. */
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

static void mtu_small_case(void)
{
    puts("-- a message that fits both of two unequal MTUs");
    struct ibv_qp_attr x = good_attr(0), y = x;
    y.path_mtu = IBV_MTU_256;
    pair_with(x, y, IBV_QPT_RC);
    MUST(recv_at(&b, 10, 0, 4096) == 0 && send_at(&a, 1, 0, 200) == 0);
    show(&a);
    show(&b);
}

static void mtu_write_case(void)
{
    puts("-- WRITE of 3000, sender MTU 1024, receiver 256");
    struct ibv_qp_attr x = good_attr(0), y = x;
    y.path_mtu = IBV_MTU_256;
    pair_with(x, y, IBV_QPT_RC);
    MUST(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 3000), b.buf, b.mr->rkey) == 0);
    show(&a);
    states();
}

static void psn_replay_case(void)
{
    puts("-- a sender that starts again at an old PSN is acknowledged, and nothing is delivered");
    pair(&a, &b, IBV_QPT_RC);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    MUST(send_at(&a, 1, 0, 1) == 0);
    show(&a);
    show(&b);
    force(a.qp, IBV_QPS_RESET);
    climb(a.qp, good_attr(b.qp->qp_num), IBV_QPS_RTS);
    MUST(send_at(&a, 2, 0, 2) == 0);
    show(&a);
    show_quiet(&b);
    MUST(send_at(&a, 3, 0, 3) == 0);
    show(&a);
    show(&b);
    states();
}

static void rc_to_uc_case(void)
{
    puts("-- RC sends to a UC QP");
    a = end_new("A", IBV_QPT_RC);
    b = end_new("B", IBV_QPT_UC);
    struct ibv_qp_attr x = good_attr(b.qp->qp_num);
    x.timeout = 12;
    x.retry_cnt = 2;
    climb(a.qp, x, IBV_QPS_RTS);
    climb(b.qp, good_attr(a.qp->qp_num), IBV_QPS_RTS);
    MUST(recv_at(&b, 10, 0, 64) == 0 && send_at(&a, 1, 0, 8) == 0);
    show(&a);
    show_quiet(&b);
    states();
}

static void uc_to_rc_case(void)
{
    puts("-- UC sends to an RC QP");
    a = end_new("A", IBV_QPT_UC);
    b = end_new("B", IBV_QPT_RC);
    join(&a, &b);
    MUST(recv_at(&b, 10, 0, 64) == 0 && send_at(&a, 1, 0, 8) == 0);
    show(&a);
    show_quiet(&b);
    states();
}

int main(void)
{
    rig_open();
    mtu_small_case();
    mtu_write_case();
    psn_replay_case();
    rc_to_uc_case();
    uc_to_rc_case();
    return 0;
}
