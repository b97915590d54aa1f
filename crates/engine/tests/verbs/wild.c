/* For each of SEEDS seeds from FIRST, random verbs on live handles. Prints the statuses that it has seen. */
#include "rig.h"

/* The fuzzer draws from standard input instead. */
#ifndef DRAW
#define DRAW (state >> 33)
#endif
#define PICK(...) ((uint64_t[]){__VA_ARGS__})[below(sizeof((uint64_t[]){__VA_ARGS__}) / 8)]

static uint64_t state;
static struct end ends[2];
static struct ibv_srq *srq;
static struct ibv_ah *ah;
static int seen[32];

static unsigned below(unsigned end)
{
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)DRAW % end;
}

/* Mostly the sane value, so that a run gets somewhere before it goes wrong. */
static uint64_t or_wild(uint64_t sane)
{
    return below(24) ? sane : PICK(0, 1, 7, 255, 0xffffff, 0x7fffffff, 0x80000000, 0xffffffff, -8, -1, sane + 1, sane - 1);
}

static struct ibv_qp_attr attr_for(struct end *peer)
{
    struct ibv_qp_attr a = good_attr(or_wild(peer->qp->qp_num));
    a.path_mtu = or_wild(IBV_MTU_256), a.sq_psn = or_wild(0xfffffc), a.rq_psn = or_wild(0xfffffc);
    a.timeout = or_wild(6), a.retry_cnt = or_wild(2), a.rnr_retry = or_wild(PICK(1, 7)), a.min_rnr_timer = or_wild(10);
    a.max_rd_atomic = or_wild(2), a.max_dest_rd_atomic = or_wild(2), a.pkey_index = or_wild(0);
    a.qp_access_flags = or_wild(REMOTE_ALL), a.en_sqd_async_notify = below(2);
    a.ah_attr.dlid = or_wild(a.ah_attr.dlid), a.ah_attr.sl = or_wild(0), a.ah_attr.grh.flow_label = or_wild(0);
    a.ah_attr.grh.sgid_index = or_wild(a.ah_attr.grh.sgid_index);
    return a;
}

static void reconnect(void)
{
    for (int i = 0; i < 2; i++) {
        force(ends[i].qp, IBV_QPS_RESET);
        for (int to = IBV_QPS_INIT; to <= IBV_QPS_RTS; to++)
            step(ends[i].qp, attr_for(&ends[!i]), to);
    }
}

static int fill(struct end *e, struct ibv_sge *sges)
{
    for (int i = 0; i < 8; i++)
        sges[i] = (struct ibv_sge){or_wild((uintptr_t)e->buf), or_wild(PICK(8, 8, 256, 900, 4000)), or_wild(e->mr->lkey)};
    return below(16) ? 1 : PICK(0, 2, 4, 5, -1, 0x7fffffff);
}

static void post_sends(struct end *e, struct end *peer)
{
    struct ibv_sge sges[8];
    struct ibv_send_wr wr = request(state, below(32) ? below(7) : PICK(-1, 99), sges);
    wr.num_sge = fill(e, sges), wr.send_flags = below(8), wr.next = below(16) ? NULL : &wr;
    if (!below(8) && wr.num_sge == 1 && sges[0].addr == (uintptr_t)e->buf)
        wr.send_flags |= IBV_SEND_INLINE;
    if (e->qp->qp_type == IBV_QPT_UD) {
        wr.opcode = below(8) ? IBV_WR_SEND : wr.opcode;
        wr.wr.ud.ah = ah, wr.wr.ud.remote_qpn = or_wild(peer->qp->qp_num), wr.wr.ud.remote_qkey = or_wild(QKEY);
    } else {
        wr.wr.atomic.remote_addr = or_wild((uintptr_t)peer->buf);
        wr.wr.rdma.rkey = wr.wr.atomic.rkey = or_wild(peer->mr->rkey);
    }
    post(e, &wr);
}

static void post_receives(struct end *e)
{
    struct ibv_sge sges[8];
    struct ibv_recv_wr wr = {state, NULL, sges, fill(e, sges)}, *bad;
    if (e->qp->srq)
        wr.next = below(8) ? NULL : &wr;
    below(16) && e->qp->srq ? ibv_post_srq_recv(srq, &wr, &bad) : ibv_post_recv(e->qp, &wr, &bad);
}

static void modify(struct end *e, struct end *peer)
{
    struct ibv_qp_attr attr = attr_for(peer);
    attr.qp_state = PICK(IBV_QPS_SQD, IBV_QPS_SQD, IBV_QPS_SQD, IBV_QPS_RTS, IBV_QPS_RTS, below(8));
    ibv_modify_qp(e->qp, &attr, IBV_QP_STATE | PICK(0, 0, 0, IBV_QP_AV, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY,
                                                    IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC, 1 << below(21)));
}

static void act(struct end *e, struct end *peer)
{
    struct ibv_wc wc[4];
    switch (below(20)) {
    case 0 ... 6: post_sends(e, peer); break;
    case 7 ... 9: post_receives(e); break;
    case 10 ... 12:
        for (int n = ibv_poll_cq(e->cq, (int)below(6) - 1, wc); n-- > 0;)
            seen[wc[n].status] = 1;
        break;
    case 13: case 14: modify(e, peer); break;
    case 15: reconnect(); break;
    case 16: usleep(PICK(1, 100, 2000)); break;
    case 17: ibv_resize_cq(e->cq, or_wild(PICK(1, 64, 64))); break;
    case 18: ibv_modify_srq(srq, &(struct ibv_srq_attr){or_wild(8), 0, or_wild(2)}, below(4)); break;
    default:
        ibv_dereg_mr(e->mr);
        MUST(e->mr = ibv_reg_mr(rig.pd, e->buf, BUF_SIZE, below(4) ? ACCESS_ALL : 0));
    }
}

int main(void)
{
    for (int seed = FIRST; seed < FIRST + SEEDS; seed++) {
        state = seed;
        rig_open();
        struct ibv_ah_attr path = self_path(below(2));
        MUST(ah = ibv_create_ah(rig.pd, &path));
        MUST(srq = ibv_create_srq(rig.pd, &(struct ibv_srq_init_attr){.attr = {8, 4}}));
        enum ibv_qp_type type = PICK(IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD);
        for (int i = 0; i < 2; i++) {
            struct ibv_qp_init_attr init = qp_recipe(below(16) ? type : IBV_QPT_RC, NULL);
            init.srq = init.qp_type != IBV_QPT_UC && below(2) ? srq : NULL;
            ends[i] = end_from("", &init);
        }
        reconnect();
        for (int turn = 0, who; turn < 100; turn++)
            who = below(2), act(&ends[who], &ends[!who]);
        if (below(2))
            ibv_destroy_qp(ends[0].qp);
        ibv_close_device(rig.ctx);
    }
    for (int status = 0; status < COUNT(seen); status++)
        if (seen[status])
            printf("%d ", status);
}
