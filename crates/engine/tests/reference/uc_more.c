/* UC drops what it cannot take and carries on, whatever the PSN. */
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

static void uc_bad_rkey_case(void)
{
    puts("-- UC WRITE with a wrong rkey, then a SEND");
    pair(&a, &b, IBV_QPT_UC);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    strcpy(a.buf, "data");
    MUST(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf + 4096, b.mr->rkey ^ 0xff00) == 0);
    show(&a);
    show_quiet(&b);
    MUST(send_at(&a, 2, 0, 8) == 0);
    show(&a);
    show(&b);
    states();
    printf("target holds \"%s\"\n", b.buf + 4096);
}

static void uc_psn_case(void)
{
    puts("-- UC accepts a new message at any PSN");
    for (int psn = 50; psn <= 150; psn += 100) {
        struct ibv_qp_attr x = good_attr(0), y = x;
        x.sq_psn = psn;
        pair_with(x, y, IBV_QPT_UC);
        MUST(recv_at(&b, 10, 0, 4096) == 0 && send_at(&a, 1, 0, 3000) == 0);
        show(&a);
        show(&b);
    }
}

static void uc_imm_case(void)
{
    puts("-- UC WRITE_WITH_IMM");
    pair(&a, &b, IBV_QPT_UC);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    write_imm(3000, b.mr->rkey, 0);
    show(&a);
    show(&b);
    printf("intact: %d\n", !memcmp(a.buf, b.buf + 4096, 3000));
}

static void uc_imm_no_recv_case(void)
{
    puts("-- UC WRITE_WITH_IMM with no receive");
    pair(&a, &b, IBV_QPT_UC);
    write_imm(8, b.mr->rkey, 0);
    show(&a);
    show_quiet(&b);
    states();
}

int main(void)
{
    rig_open();
    uc_bad_rkey_case();
    uc_psn_case();
    uc_imm_case();
    uc_imm_no_recv_case();
    return 0;
}
