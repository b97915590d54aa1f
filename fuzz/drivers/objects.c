/* Makes, uses and destroys verbs objects and rdma_cm ids in any order. A slot is null unless its object lives. */
#include "rig_cm.h"
#include <assert.h>
#include <fcntl.h>

#define PICK(...) ((long[]){__VA_ARGS__})[below(sizeof((long[]){__VA_ARGS__}) / sizeof(long))]
#define ANY(pool) (&pool[below(COUNT(pool))])
/* Fills the slot if it is empty, and else tries now and then to empty it. */
#define TOGGLE(pool, can_make, make, destroy)                                                                          \
    do {                                                                                                               \
        typeof(&pool[0]) slot = ANY(pool);                                                                             \
        if (!*slot && (can_make))                                                                                      \
            *slot = make;                                                                                              \
        else if (*slot && !below(3) && destroy(*slot) == 0)                                                            \
            *slot = NULL;                                                                                              \
    } while (0)

static struct ibv_pd *pds[2];
static struct ibv_comp_channel *channels[2];
static struct ibv_cq *cqs[2];
static struct ibv_srq *srqs[2];
static struct ibv_qp *qps[3];
static struct ibv_mr *mrs[2];
static struct ibv_ah *ahs[2];
static struct rdma_event_channel *events;
static struct rdma_cm_id *ids[4];
static char memory[8192];

static unsigned below(unsigned end)
{
    int byte = getchar();
    if (byte == EOF)
        exit(0);
    return byte % end;
}

static long or_wild(long sane) { return below(12) ? sane : PICK(0, 1, 255, 0x7fff, 0xffffff, 0x7fffffff, 0x80000000, -1); }
static void unblock(int fd) { fcntl(fd, F_SETFL, O_NONBLOCK); }

static struct ibv_qp *make_qp(struct ibv_pd *pd, struct ibv_cq *cq, struct ibv_srq *srq)
{
    struct ibv_qp_cap asked = {or_wild(4), or_wild(4), or_wild(2), or_wild(2), or_wild(16)};
    struct ibv_qp_init_attr init = {NULL, cq, *ANY(cqs) ?: cq, below(3) ? NULL : srq, asked, PICK(IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD)};
    struct ibv_qp *qp = ibv_create_qp(pd, &init);
    assert(!qp || (init.cap.max_send_wr >= asked.max_send_wr && init.cap.max_inline_data >= asked.max_inline_data));
    return qp;
}

static void modify(struct ibv_qp *qp, struct ibv_qp *peer)
{
    struct ibv_qp_attr attr = good_attr(peer->qp_num), before, after;
    struct ibv_qp_init_attr init;
    attr.timeout = attr.retry_cnt = attr.rnr_retry = 1;
    assert(ibv_query_qp(qp, &before, IBV_QP_STATE, &init) == 0);
    int to = before.qp_state < IBV_QPS_RTS && below(8) ? before.qp_state + 1 : below(IBV_QPS_ERR + 1);
    int failed = step(qp, attr, to);
    assert(ibv_query_qp(qp, &after, IBV_QP_STATE, &init) == 0);
    /* Work in flight may fail at any time. */
    assert(after.qp_state == (failed ? before.qp_state : to) || after.qp_state >= IBV_QPS_SQE);
}

static void use(struct ibv_qp *qp, struct ibv_qp *peer, struct ibv_mr *mr, struct ibv_ah *ah)
{
    struct ibv_sge sge = {(uintptr_t)memory, PICK(0, 8, 2000), mr ? mr->lkey : 0};
    struct ibv_send_wr wr = request(1, qp->qp_type == IBV_QPT_UD ? IBV_WR_SEND : below(7), &sge), *bad;
    struct ibv_recv_wr receive = {1, NULL, &sge, 1}, *bad_receive;
    union ibv_gid group = {{0xff, 0x12, [15] = 1}};
    if (qp->qp_type == IBV_QPT_UD)
        wr.wr.ud.ah = ah, wr.wr.ud.remote_qpn = peer->qp_num, wr.wr.ud.remote_qkey = QKEY;
    else
        wr.wr.atomic.remote_addr = sge.addr, wr.wr.rdma.rkey = wr.wr.atomic.rkey = mr ? mr->rkey : 0;
    switch (below(8)) {
    case 0 ... 2: assert((qp->qp_type == IBV_QPT_UD && !ah) || ibv_post_send(qp, &wr, &bad) == 0 || bad == &wr); break;
    case 3 ... 5: qp->srq ? ibv_post_srq_recv(qp->srq, &receive, &bad_receive) : ibv_post_recv(qp, &receive, &bad_receive); break;
    case 6: ibv_attach_mcast(qp, &group, or_wild(0xc000)); break;
    default: ibv_detach_mcast(qp, &group, or_wild(0xc000));
    }
}

static void take_events(struct ibv_cq *cq, struct ibv_comp_channel *channel)
{
    struct ibv_async_event event;
    struct ibv_wc wc[2];
    void *context;
    usleep(PICK(1, 100, 5000000));
    if (cq)
        assert(below(2) ? ibv_poll_cq(cq, 2, wc) <= 2 : ibv_req_notify_cq(cq, below(2)) == 0);
    if (channel && (unblock(channel->fd), ibv_get_cq_event(channel, &cq, &context)) == 0)
        ibv_ack_cq_events(cq, 1);
    if (ibv_get_async_event(rig.ctx, &event) == 0)
        ibv_ack_async_event(&event);
}

static struct rdma_cm_id *make_id(void)
{
    struct rdma_cm_id *id;
    return rdma_create_id(events, &id, NULL, RDMA_PS_TCP) ? NULL : id;
}

static int destroy_id(struct rdma_cm_id *id)
{
    if (id->qp)
        rdma_destroy_qp(id);
    return rdma_destroy_id(id);
}

static void answer(struct rdma_cm_id *id)
{
    struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, NULL);
    struct rdma_conn_param offer = {memory, or_wild(8), or_wild(1), or_wild(1), 0, or_wild(1), or_wild(1)};
    if (id->verbs && !id->qp)
        rdma_create_qp(id, NULL, &init);
    switch (below(8)) {
    case 0: rdma_reject(id, memory, or_wild(8)); break;
    case 1: rdma_disconnect(id); break;
    default: rdma_accept(id, &offer) && rdma_connect(id, &offer);
    }
}

static void connect_somehow(struct rdma_cm_id *id)
{
    struct sockaddr_in sin = address(below(8) ? "192.0.2.1" : "192.0.2.9", below(8) ? 1 : 0);
    struct rdma_cm_event *event;
    switch (below(8)) {
    case 0: rdma_bind_addr(id, (struct sockaddr *)&sin), rdma_listen(id, or_wild(1)); break;
    case 1: rdma_resolve_addr(id, NULL, (struct sockaddr *)&sin, or_wild(100)); break;
    case 2: rdma_resolve_route(id, or_wild(100)); break;
    case 3: answer(id); break;
    default:
        if (usleep(100), rdma_get_cm_event(events, &event))
            return;
        int kind = event->event, slot = 0;
        id = event->id;
        rdma_ack_cm_event(event);
        if (kind == RDMA_CM_EVENT_ADDR_RESOLVED)
            rdma_resolve_route(id, 100);
        else if (kind == RDMA_CM_EVENT_ROUTE_RESOLVED || kind == RDMA_CM_EVENT_CONNECT_REQUEST)
            answer(id);
        while (slot < COUNT(ids) && ids[slot])
            slot++;
        if (kind == RDMA_CM_EVENT_CONNECT_REQUEST && slot < COUNT(ids))
            ids[slot] = id;
    }
}

int main(void)
{
    rig_open();
    MUST(events = rdma_create_event_channel());
    unblock(events->fd), unblock(rig.ctx->async_fd);
    for (int connects = below(2);;) {
        if (connects) {
            struct rdma_cm_id *id = *ANY(ids);
            if (id && below(8))
                connect_somehow(id);
            else
                TOGGLE(ids, 1, make_id(), destroy_id);
            continue;
        }
        unsigned draw = below(256);
        struct ibv_pd *pd = pds[draw & 1] ?: rig.pd;
        struct ibv_cq *cq = cqs[draw >> 1 & 1];
        struct ibv_comp_channel *channel = channels[draw >> 2 & 1];
        struct ibv_qp *qp = qps[(draw >> 3) % 3], *peer = qps[(draw >> 5) % 3] ?: qp;
        struct ibv_ah_attr path = self_path(draw & 1);
        switch (below(20)) {
        case 0: TOGGLE(pds, 1, ibv_alloc_pd(rig.ctx), ibv_dealloc_pd); break;
        case 1: TOGGLE(channels, 1, ibv_create_comp_channel(rig.ctx), ibv_destroy_comp_channel); break;
        case 2: TOGGLE(cqs, 1, ibv_create_cq(rig.ctx, or_wild(2), NULL, channel, or_wild(0)), ibv_destroy_cq); break;
        case 3: TOGGLE(srqs, 1, ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {or_wild(2), or_wild(1), or_wild(1)}}), ibv_destroy_srq); break;
        case 4: TOGGLE(mrs, 1, ibv_reg_mr(pd, memory, or_wild(sizeof memory), below(4) ? ACCESS_ALL : below(16)), ibv_dereg_mr); break;
        case 5: TOGGLE(ahs, 1, ibv_create_ah(pd, &path), ibv_destroy_ah); break;
        case 6 ... 7: TOGGLE(qps, cq, make_qp(pd, cq, *ANY(srqs)), ibv_destroy_qp); break;
        case 8 ... 12: qp ? modify(qp, peer) : (void)0; break;
        case 13 ... 17: qp ? use(qp, peer, *ANY(mrs), *ANY(ahs)) : (void)0; break;
        default: take_events(cq, channel);
        }
    }
}
