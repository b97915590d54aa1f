/* rdma_create_srq, and a connection that receives through it. */
#define _GNU_SOURCE
#include "rig_cm.h"
#include <rdma/rdma_verbs.h>

#define TRY(call) printf("%s: %s\n", #call, ename(call))
static const char *ip;

static const char *ename(int rc)
{
    return rc == -1 ? strerrorname_np(errno) : rc ? "not -1" : "ok";
}

/* Takes an event that is only part of the set-up. */
static struct rdma_cm_id *skip(struct rdma_event_channel *ch, enum rdma_cm_event_type type)
{
    struct pollfd p = {.fd = ch->fd, .events = POLLIN};
    struct rdma_cm_event *ev;
    MUST(poll(&p, 1, PATIENCE_MS) == 1 && rdma_get_cm_event(ch, &ev) == 0 && ev->event == type);
    struct rdma_cm_id *id = ev->id;
    rdma_ack_cm_event(ev);
    return id;
}

static struct rdma_cm_id *routed(struct rdma_event_channel *ch, const char *to, int port)
{
    struct sockaddr_in sin = address(to, port);
    struct rdma_cm_id *id = new_id(ch);
    MUST(rdma_resolve_addr(id, NULL, (struct sockaddr *)&sin, 2000) == 0);
    skip(ch, RDMA_CM_EVENT_ADDR_RESOLVED);
    MUST(rdma_resolve_route(id, 2000) == 0);
    skip(ch, RDMA_CM_EVENT_ROUTE_RESOLVED);
    return id;
}

static struct rdma_event_channel *sch, *cch;
static struct rdma_cm_id *listener, *cid, *sid;
static struct end client, server;
static struct rdma_conn_param usual = {.responder_resources = 1, .initiator_depth = 1, .retry_count = 7, .rnr_retry_count = 7};
enum stage { ROUTED, CONNECTING, REQUESTED, ACCEPTED, ESTABLISHED };

/* A fresh listener and client, on new channels, brought as far as `stage`. */
static void begin(const char *title, enum stage stage)
{
    static int port = 7980;
    printf("-- %s\n", title);
    MUST((sch = rdma_create_event_channel()) && (cch = rdma_create_event_channel()));
    listener = listen_on(sch, ip, ++port);
    client = equip("client", cid = routed(cch, ip, port));
    if (stage >= CONNECTING)
        MUST(rdma_connect(cid, &usual) == 0);
    if (stage >= REQUESTED)
        server = equip("server", sid = skip(sch, RDMA_CM_EVENT_CONNECT_REQUEST));
    if (stage >= ACCEPTED)
        MUST(rdma_accept(sid, &usual) == 0);
    if (stage >= ESTABLISHED) {
        skip(cch, RDMA_CM_EVENT_ESTABLISHED);
        skip(sch, RDMA_CM_EVENT_ESTABLISHED);
    }
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the server has an SRQ", CONNECTING);
    sid = take_event("server", sch);
    struct ibv_srq_init_attr shared = {.attr = {.max_wr = 4, .max_sge = 1}};
    struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, NULL);
    static char buf[64];
    struct ibv_wc wc;
    TRY(rdma_create_srq(sid, NULL, &shared));
    printf("srq %d, on id->pd %d, recv_cq %d\n", !!sid->srq, sid->srq->pd == sid->pd, !!sid->recv_cq);
    TRY(rdma_create_qp(sid, NULL, &init));
    printf("the QP uses it: %d\n", sid->qp->srq == sid->srq);
    struct ibv_mr *mr = rdma_reg_msgs(sid, buf, sizeof buf);
    TRY(rdma_post_recv(sid, (void *)1, buf, sizeof buf, mr));
    MUST(rdma_accept(sid, &usual) == 0);
    struct rdma_cm_event *ev = next_event("client", cch, PATIENCE_MS);
    MUST(ev);
    printf("param.conn.srq %d\n", ev->param.conn.srq);
    rdma_ack_cm_event(ev);
    MUST(send_at(&client, 2, 0, 12) == 0);
    show(&client);
    MUST(rdma_get_recv_comp(sid, &wc) == 1);
    print_wc("server", &wc);
    rdma_destroy_qp(sid);
    rdma_destroy_srq(sid);
    printf("after destroying: qp %d, srq %d\n", !!sid->qp, !!sid->srq);
    return 0;
}
