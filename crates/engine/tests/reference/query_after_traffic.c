/* ibv_query_qp returns what was set, with the PSNs and the state brought up to date. */
#include "rig.h"

static struct end a, b;

static void reap(struct end *e)
{
    struct ibv_wc wc;
    MUST(wait_wc(e->cq, &wc, PATIENCE_MS) == 1 && wc.status == IBV_WC_SUCCESS);
}

static void send_flagged(uint64_t id, int flags)
{
    struct ibv_sge sge = sge_at(&a, 0, 8);
    struct ibv_send_wr wr = request(id, IBV_WR_SEND, &sge);
    wr.send_flags = flags;
    MUST(post(&a, &wr) == 0);
}

/* Leaves n completions in A's CQ; the SEND behind them shows that they were carried out. */
static void writes(int n)
{
    for (int i = 1; i <= n; i++)
        MUST(one_sided(&a, i, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey) == 0);
    MUST(recv_at(&b, 99, 0, 64) == 0);
    send_flagged(99, 0);
    reap(&b);
    usleep(QUIET_MS * 1000);
}

static void query_attrs_case(void)
{
    puts("-- query_qp after traffic");
    pair(&a, &b, IBV_QPT_RC);
    struct ibv_qp_attr q;
    struct ibv_qp_init_attr init;
    writes(3);
    MUST(ibv_query_qp(a.qp, &q, IBV_QP_STATE | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                      IBV_QP_MIN_RNR_TIMER | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_PORT, &init) == 0);
    printf("%s, MTU %d, port %d, dest_qp_num is B %d\n", state_name(q.qp_state), 128 << q.path_mtu, q.port_num, q.dest_qp_num == b.qp->qp_num);
    printf("timeout %d, retry_cnt %d, rnr_retry %d, min_rnr_timer %d\n", q.timeout, q.retry_cnt, q.rnr_retry, q.min_rnr_timer);
    printf("max_rd_atomic %d, max_dest_rd_atomic %d\n", q.max_rd_atomic, q.max_dest_rd_atomic);
    printf("RC %d, CQs kept %d, no SRQ %d, sq_sig_all %d\n", init.qp_type == IBV_QPT_RC, init.send_cq == a.cq && init.recv_cq == a.cq, !init.srq, init.sq_sig_all);
}

static void query_psn_case(void)
{
    puts("-- PSNs after four packets");
    pair(&a, &b, IBV_QPT_RC);
    struct ibv_qp_attr q;
    struct ibv_qp_init_attr init;
    writes(3);
    MUST(ibv_query_qp(a.qp, &q, IBV_QP_SQ_PSN, &init) == 0);
    printf("sq_psn %u\n", q.sq_psn);
    MUST(ibv_query_qp(b.qp, &q, IBV_QP_RQ_PSN, &init) == 0);
    printf("rq_psn %u\n", q.rq_psn);
}

static void query_updates_case(void)
{
    puts("-- query_qp refreshes qp->state");
    pair(&a, &b, IBV_QPT_RC);
    MUST(one_sided(&a, 1, IBV_WR_RDMA_WRITE, sge_at(&a, 0, 8), b.buf, b.mr->rkey ^ 0xff00) == 0);
    show(&a);
    show_state(&a);
    printf("qp->state %s\n", state_name(a.qp->state));
}

int main(void)
{
    rig_open();
    query_attrs_case();
    query_psn_case();
    query_updates_case();
    return 0;
}
