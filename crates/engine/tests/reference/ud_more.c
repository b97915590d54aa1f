/* UD with immediate data and on an SRQ; the way back; an AH on a bad port. */
#include "rig.h"

static struct end a, b;

/* From A to B, with a GRH. */
static struct ibv_send_wr datagram(uint64_t id, struct ibv_sge *sge, uint32_t qkey)
{
    struct ibv_ah_attr path = self_path(1);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, sge);
    MUST(wr.wr.ud.ah = ibv_create_ah(rig.pd, &path));
    wr.wr.ud.remote_qpn = b.qp->qp_num;
    wr.wr.ud.remote_qkey = qkey;
    return wr;
}

static void ud_send(uint64_t id, uint32_t length, uint32_t qkey)
{
    struct ibv_sge sge = sge_at(&a, 0, length);
    struct ibv_send_wr wr = datagram(id, &sge, qkey);
    MUST(post(&a, &wr) == 0);
    show(&a);
}

static struct ibv_srq *srq_new(struct ibv_pd *pd, int limit)
{
    struct ibv_srq_init_attr init = {.attr = {.max_wr = 8, .max_sge = 2, .srq_limit = limit}};
    struct ibv_srq *srq = ibv_create_srq(pd, &init);
    MUST(srq);
    return srq;
}

/* B takes its receives from the SRQ. */
static void srq_pair(struct ibv_srq *srq, enum ibv_qp_type type)
{
    struct ibv_qp_init_attr init = qp_recipe(type, NULL);
    init.srq = srq;
    a = end_new("A", type);
    b = end_from("B", &init);
    join(&a, &b);
}

static int srq_recv(struct ibv_srq *srq, uint64_t id, struct ibv_sge sge)
{
    struct ibv_recv_wr wr = {.wr_id = id, .sg_list = &sge, .num_sge = 1}, *bad;
    return ibv_post_srq_recv(srq, &wr, &bad);
}

static void ud_imm_case(void)
{
    puts("-- UD with immediate data");
    pair(&a, &b, IBV_QPT_UD);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = datagram(1, &sge, QKEY);
    wr.opcode = IBV_WR_SEND_WITH_IMM;
    wr.imm_data = htonl(0xfeed);
    MUST(post(&a, &wr) == 0);
    show(&a);
    show(&b);
}

static void ud_srq_case(void)
{
    puts("-- UD with an SRQ");
    struct ibv_srq *srq = srq_new(rig.pd, 0);
    srq_pair(srq, IBV_QPT_UD);
    MUST(srq_recv(srq, 10, sge_at(&b, 0, 64)) == 0);
    ud_send(1, 8, QKEY);
    struct ibv_wc wc = show(&b);
    printf("qp_num is B %d, src_qp is A %d\n", wc.qp_num == b.qp->qp_num, wc.src_qp == a.qp->qp_num);
}

static void ud_from_wc_case(void)
{
    puts("-- ibv_init_ah_from_wc");
    pair(&a, &b, IBV_QPT_UD);
    MUST(recv_at(&b, 10, 0, 64) == 0 && recv_at(&b, 11, 64, 64) == 0);
    ud_send(1, 8, QKEY);
    struct ibv_wc wc = show(&b);
    struct ibv_ah_attr back;
    printf("pkey_index %d, dlid_path_bits %d\n", wc.pkey_index, wc.dlid_path_bits);
    printf("init_ah_from_wc: %d\n", ibv_init_ah_from_wc(rig.ctx, PORT, &wc, (struct ibv_grh *)b.buf, &back));
    printf("is_global %d, port %d, dgid is ours %d, sgid_index is ours %d\n", back.is_global, back.port_num,
           !memcmp(&back.grh.dgid, &rig.gid, 16), back.grh.sgid_index == rig.gid_index);
}

static void ah_port_case(void)
{
    puts("-- an AH on a port that does not exist");
    struct ibv_ah_attr path = self_path(1);
    path.port_num = rig.dev.phys_port_cnt + 1;
    printf("refused: %d\n", !ibv_create_ah(rig.pd, &path));
}

int main(void)
{
    rig_open();
    ud_imm_case();
    ud_srq_case();
    ud_from_wc_case();
    ah_port_case();
    return 0;
}
