/* RDMA WRITE with immediate data needs a receive, as a SEND does. */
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

static void write_imm(uint32_t length, uint32_t rkey, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, length);
    struct ibv_send_wr wr = request(1, IBV_WR_RDMA_WRITE_WITH_IMM, &sge);
    memset(a.buf, 'w', length);
    wr.send_flags |= flags;
    wr.imm_data = htonl(0x1234);
    wr.wr.rdma.remote_addr = (uintptr_t)b.buf + 4096;
    wr.wr.rdma.rkey = rkey;
    MUST(post(&a, &wr) == 0);
}

static void imm_waits_case(void)
{
    puts("-- WRITE_WITH_IMM waits for a receive");
    pair(&a, &b, IBV_QPT_RC);
    write_imm(3000, b.mr->rkey, 0);
    show_quiet(&a);
    MUST(recv_at(&b, 10, 0, 1) == 0);
    show(&a);
    show(&b);
    printf("intact: %d\n", !memcmp(a.buf, b.buf + 4096, 3000));
}

static void imm_rnr_case(void)
{
    puts("-- WRITE_WITH_IMM with no receive and rnr_retry 0");
    struct ibv_qp_attr x = good_attr(0), y = x;
    x.rnr_retry = 0;
    pair_with(x, y, IBV_QPT_RC);
    write_imm(8, b.mr->rkey, 0);
    show(&a);
    states();
}

int main(void)
{
    rig_open();
    imm_waits_case();
    imm_rnr_case();
    return 0;
}
