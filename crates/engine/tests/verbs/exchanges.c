/* The exchanges that were captured on Linux, one after another. GID_INDEX is -1 for paths with no GRH. */
#include "rig.h"

static struct end a, b;

static void connect_ends(enum ibv_qp_type type, int rnr_retry)
{
    a = end_new("A", type);
    b = end_new("B", type);
    struct ibv_qp_attr attr = good_attr(b.qp->qp_num);
    attr.ah_attr = self_path(GID_INDEX >= 0);
    attr.rnr_retry = rnr_retry;
    climb(a.qp, attr, IBV_QPS_RTS);
    attr.dest_qp_num = a.qp->qp_num;
    climb(b.qp, attr, IBV_QPS_RTS);
    for (int i = 0; i < BUF_SIZE; i++)
        a.buf[i] = b.buf[i] = 'a' + i % 26;
}

static void finish(int posted, enum ibv_wc_status status)
{
    struct ibv_wc wc;
    MUST(posted == 0 && wait_wc(a.cq, &wc, PATIENCE_MS) == 1 && wc.status == status);
}

static void sends(void)
{
    connect_ends(IBV_QPT_RC, 7);
    MUST(!recv_at(&b, 1, 0, 4096) && !recv_at(&b, 2, 0, 4096));
    finish(send_at(&a, 3, 0, 26), IBV_WC_SUCCESS);
    struct ibv_sge sge = sge_at(&a, 0, 2100);
    struct ibv_send_wr wr = request(4, IBV_WR_SEND_WITH_IMM, &sge);
    wr.imm_data = htonl(0x0badcafe);
    wr.send_flags |= IBV_SEND_SOLICITED;
    finish(post(&a, &wr), IBV_WC_SUCCESS);
}

static void write_and_reads(void)
{
    connect_ends(IBV_QPT_RC, 7);
    finish(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 3500), b.buf, b.mr->rkey), IBV_WC_SUCCESS);
    connect_ends(IBV_QPT_RC, 7);
    finish(one_sided(&a, 1, IBV_WR_RDMA_READ, sge_at(&a, 0, 2500), b.buf, b.mr->rkey), IBV_WC_SUCCESS);
    finish(one_sided(&a, 2, IBV_WR_RDMA_READ, sge_at(&a, 0, 16), b.buf, b.mr->rkey), IBV_WC_SUCCESS);
}

static void atomics(void)
{
    connect_ends(IBV_QPT_RC, 7);
    *(uint64_t *)b.buf = 16;
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = request(1, IBV_WR_ATOMIC_FETCH_AND_ADD, &sge);
    wr.wr.atomic.remote_addr = (uintptr_t)b.buf;
    wr.wr.atomic.rkey = b.mr->rkey;
    wr.wr.atomic.compare_add = 5;
    finish(post(&a, &wr), IBV_WC_SUCCESS);
    wr.opcode = IBV_WR_ATOMIC_CMP_AND_SWP;
    wr.wr.atomic.compare_add = 21;
    wr.wr.atomic.swap = 99;
    finish(post(&a, &wr), IBV_WC_SUCCESS);
}

static void naks(void)
{
    connect_ends(IBV_QPT_RC, 2);
    finish(send_at(&a, 1, 0, 26), IBV_WC_RNR_RETRY_EXC_ERR);
    connect_ends(IBV_QPT_RC, 7);
    finish(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey ^ 1), IBV_WC_REM_ACCESS_ERR);
}

static void datagram(void)
{
    connect_ends(IBV_QPT_UD, 0);
    struct ibv_ah_attr path = self_path(GID_INDEX >= 0);
    struct ibv_sge sge = sge_at(&a, 0, 26);
    struct ibv_send_wr wr = request(1, IBV_WR_SEND, &sge);
    MUST(wr.wr.ud.ah = ibv_create_ah(rig.pd, &path));
    wr.wr.ud.remote_qpn = b.qp->qp_num;
    wr.wr.ud.remote_qkey = QKEY;
    finish(recv_at(&b, 2, 0, 128) || post(&a, &wr), IBV_WC_SUCCESS);
}

int main(void)
{
    rig_open();
    rig.gid_index = GID_INDEX < 0 ? 0 : GID_INDEX;
    MUST(!ibv_query_gid(rig.ctx, PORT, rig.gid_index, &rig.gid));
    sends();
    write_and_reads();
    atomics();
    naks();
    datagram();
}
