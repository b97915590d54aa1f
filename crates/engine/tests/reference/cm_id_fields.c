/* The fields of an id, rdma_get_devices, and rdma_migrate_id with an event waiting. */
#define _GNU_SOURCE
#include "rig_cm.h"

#define SERVICE 7920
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

static void see(const char *who, struct rdma_event_channel *ch, int ms)
{
    struct rdma_cm_event *ev = next_event(who, ch, ms);
    if (ev)
        rdma_ack_cm_event(ev);
}

static void arrived(struct rdma_event_channel *ch)
{
    struct pollfd p = {.fd = ch->fd, .events = POLLIN};
    MUST(poll(&p, 1, PATIENCE_MS) == 1);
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
    static int port = 7920;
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

static void fields(const char *who, struct rdma_cm_id *id)
{
    printf("%s: ps 0x%x, qp_type %d, port_num %d, verbs %d, pd %d, qp %d, send_cq %d, event %d\n", who, id->ps, id->qp_type,
           id->port_num, !!id->verbs, !!id->pd, !!id->qp, !!id->send_cq, !!id->event);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    int n, listed = 0;
    begin("fields", CONNECTING);
    sid = take_event("server", sch);
    struct rdma_cm_id *other = routed(cch, ip, SERVICE);
    fields("new", new_id(cch));
    fields("listener", listener);
    fields("resolved", other);
    fields("request", sid);
    fields("client with its own PD and CQ", cid);
    printf("one context: %d\n", cid->verbs == sid->verbs && cid->verbs == listener->verbs);
    printf("one default PD: %d; id->pd is the QP's: %d\n", other->pd == sid->pd, cid->pd == cid->qp->pd);
    printf("the request is on the listener's channel: %d\n", sid->channel == sch);
    struct ibv_context **list = rdma_get_devices(&n);
    for (int i = 0; i < n; i++)
        listed += list[i] == cid->verbs;
    printf("rdma_get_devices lists that context: %d, and ends in NULL: %d\n", listed, list[n] == NULL);
    rdma_free_devices(list);
    puts("-- migrate");
    struct rdma_event_channel *third = rdma_create_event_channel();
    server = equip("server", sid);
    MUST(rdma_accept(sid, &usual) == 0);
    take_event("client", cch);
    arrived(sch);
    TRY(rdma_migrate_id(sid, third));
    printf("id->channel changed: %d\n", sid->channel == third);
    see("old channel", sch, QUIET_MS);
    see("new channel", third, PATIENCE_MS);
    TRY(rdma_migrate_id(other, NULL));
    printf("has a channel of its own: %d\n", other->channel && other->channel != cch);
    return 0;
}
