/* Helpers for the librdmacm programs that take one connection after another to a given stage. */
#ifndef RIG_STAGES_H
#define RIG_STAGES_H

#define _GNU_SOURCE
#include "rig_cm.h"

#define TRY(call) printf("%s: %s\n", #call, ename(call))

static const char *ip;

static inline const char *ename(int rc)
{
    return rc == -1 ? strerrorname_np(errno) : rc ? "not -1" : "ok";
}

/* Takes an event that is only part of the set-up. */
static inline struct rdma_cm_id *skip(struct rdma_event_channel *ch, enum rdma_cm_event_type type)
{
    struct pollfd p = {.fd = ch->fd, .events = POLLIN};
    struct rdma_cm_event *ev;
    MUST(poll(&p, 1, PATIENCE_MS) == 1 && rdma_get_cm_event(ch, &ev) == 0 && ev->event == type);
    struct rdma_cm_id *id = ev->id;
    rdma_ack_cm_event(ev);
    return id;
}

static inline void see(const char *who, struct rdma_event_channel *ch, int ms)
{
    struct rdma_cm_event *ev = next_event(who, ch, ms);
    if (ev)
        rdma_ack_cm_event(ev);
}

static inline void arrived(struct rdma_event_channel *ch)
{
    struct pollfd p = {.fd = ch->fd, .events = POLLIN};
    MUST(poll(&p, 1, PATIENCE_MS) == 1);
}

static inline struct rdma_cm_id *routed(struct rdma_event_channel *ch, const char *to, int port)
{
    struct sockaddr_in sin = address(to, port);
    struct rdma_cm_id *id = new_id(ch);
    MUST(rdma_resolve_addr(id, NULL, (struct sockaddr *)&sin, 2000) == 0);
    skip(ch, RDMA_CM_EVENT_ADDR_RESOLVED);
    MUST(rdma_resolve_route(id, 2000) == 0);
    skip(ch, RDMA_CM_EVENT_ROUTE_RESOLVED);
    return id;
}

static inline void drop(struct rdma_cm_id *id)
{
    if (id->qp)
        rdma_destroy_qp(id);
    MUST(rdma_destroy_id(id) == 0);
}

static inline const char *bind_to(struct rdma_cm_id *id, const char *to, int port)
{
    struct sockaddr_in sin = address(to, port);
    return sys_result(rdma_bind_addr(id, (struct sockaddr *)&sin));
}

static inline const char *text(struct sockaddr *sa)
{
    static char s[INET6_ADDRSTRLEN];
    if (!sa || !sa->sa_family)
        return sa ? "unset" : "NULL";
    inet_ntop(sa->sa_family, sa->sa_family == AF_INET ? (void *)&((struct sockaddr_in *)sa)->sin_addr
                                                      : (void *)&((struct sockaddr_in6 *)sa)->sin6_addr, s, sizeof s);
    return strcmp(s, ip) ? s : "this host";
}

static struct rdma_event_channel *sch, *cch;
static struct rdma_cm_id *listener, *cid, *sid;
static struct end client, server;
static struct rdma_conn_param usual = {.responder_resources = 1, .initiator_depth = 1, .retry_count = 7, .rnr_retry_count = 7};
enum stage { ROUTED, CONNECTING, REQUESTED, ACCEPTED, ESTABLISHED };

/* A fresh listener and client, on new channels, brought as far as `stage`. */
static inline void begin(const char *title, enum stage stage)
{
    static int port = 7520;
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

static inline struct ibv_qp_attr query(struct ibv_qp *qp)
{
    struct ibv_qp_attr a;
    struct ibv_qp_init_attr init;
    MUST(ibv_query_qp(qp, &a, IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT |
                      IBV_QP_MIN_RNR_TIMER | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_AV, &init) == 0);
    return a;
}

static inline void depth(const char *name, int n, int limit)
{
    if (n == limit)
        printf(", %s the device's limit", name);
    else
        printf(", %s %d", name, n);
}

static inline void attrs(struct end *e)
{
    struct ibv_qp_attr a = query(e->qp);
    MUST(ibv_query_device(e->qp->context, &rig.dev) == 0);
    printf("%s: %s, remote access 0x%x, retry_cnt %d, rnr_retry %d, min_rnr_timer %d", e->name, state_name(a.qp_state),
           a.qp_access_flags & REMOTE_ALL, a.retry_cnt, a.rnr_retry, a.min_rnr_timer);
    depth("max_rd_atomic", a.max_rd_atomic, rig.dev.max_qp_init_rd_atom);
    depth("max_dest_rd_atomic", a.max_dest_rd_atomic, rig.dev.max_qp_rd_atom);
    putchar('\n');
}

static inline struct rdma_cm_id *offered(const char *who, struct rdma_event_channel *ch)
{
    struct rdma_cm_event *ev = next_event(who, ch, PATIENCE_MS);
    MUST(ev && ibv_query_device(ev->id->verbs, &rig.dev) == 0);
    struct rdma_conn_param *p = &ev->param.conn;
    struct rdma_cm_id *id = ev->id;
    printf("  retry_count %d, rnr_retry_count %d, flow_control %d", p->retry_count, p->rnr_retry_count, p->flow_control);
    depth("responder_resources", p->responder_resources, rig.dev.max_qp_rd_atom);
    depth("initiator_depth", p->initiator_depth, rig.dev.max_qp_init_rd_atom);
    putchar('\n');
    rdma_ack_cm_event(ev);
    return id;
}

static inline void trial(const char *title, struct rdma_conn_param *ask, struct rdma_conn_param *grant)
{
    begin(title, ROUTED);
    MUST(rdma_connect(cid, ask) == 0);
    server = equip("server", sid = offered("server", sch));
    MUST(rdma_accept(sid, grant) == 0);
    offered("client", cch);
    skip(sch, RDMA_CM_EVENT_ESTABLISHED);
    attrs(&client);
    attrs(&server);
}

#define PARAM(rr, id, retry, rnr) \
    (&(struct rdma_conn_param){.responder_resources = rr, .initiator_depth = id, .retry_count = retry, .rnr_retry_count = rnr})

#endif
