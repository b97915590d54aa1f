/* Connecting, accepting and rejecting twice, and calls on the wrong kind of id. */
#define _GNU_SOURCE
#include "rig_cm.h"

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
    static int port = 7600;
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
    begin("connect twice", CONNECTING);
    TRY(rdma_connect(cid, &usual));
    server = equip("server", sid = take_event("server", sch));
    see("server", sch, QUIET_MS);
    TRY(rdma_accept(sid, &usual));
    see("client", cch, PATIENCE_MS);
    see("server", sch, PATIENCE_MS);
    TRY(rdma_connect(cid, &usual));
    show_state(&client);
    begin("accept again before the client has answered", ACCEPTED);
    TRY(rdma_accept(sid, &usual));
    show_state(&server);
    see("client", cch, PATIENCE_MS);
    see("server", sch, 1000);
    begin("accept and reject when established", ESTABLISHED);
    TRY(rdma_accept(sid, &usual));
    TRY(rdma_reject(sid, NULL, 0));
    show_state(&server);
    see("client", cch, QUIET_MS);
    TRY(rdma_disconnect(listener));
    TRY(rdma_reject(listener, NULL, 0));
    begin("after a reject", REQUESTED);
    TRY(rdma_reject(sid, NULL, 0));
    see("client", cch, PATIENCE_MS);
    TRY(rdma_reject(sid, NULL, 0));
    TRY(rdma_accept(sid, &usual));
    TRY(rdma_connect(cid, &usual));
    return 0;
}
