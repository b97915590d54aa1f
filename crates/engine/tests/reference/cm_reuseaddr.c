/* Binding after a wildcard, and sharing a port with RDMA_OPTION_ID_REUSEADDR. */
#define _GNU_SOURCE
#include "rig_cm.h"

#define SERVICE 7880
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
    static int port = 7880;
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

static void drop(struct rdma_cm_id *id)
{
    if (id->qp)
        rdma_destroy_qp(id);
    MUST(rdma_destroy_id(id) == 0);
}

static const char *bind_to(struct rdma_cm_id *id, const char *to, int port)
{
    struct sockaddr_in sin = address(to, port);
    return sys_result(rdma_bind_addr(id, (struct sockaddr *)&sin));
}

static int reuse(struct rdma_cm_id *id, int on)
{
    return rdma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &on, sizeof on);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the port of a listener that is gone, while its connection lives", ESTABLISHED);
    int port = ntohs(rdma_get_src_port(listener));
    drop(listener);
    printf("bind: %s\n", bind_to(new_id(sch), ip, port));
    puts("-- after a wildcard");
    printf("wildcard: %s\n", bind_to(new_id(sch), "0.0.0.0", SERVICE + 10));
    printf("specific: %s\n", bind_to(new_id(sch), ip, SERVICE + 10));
    printf("wildcard again: %s\n", bind_to(new_id(sch), "0.0.0.0", SERVICE + 10));
    puts("-- REUSEADDR");
    struct rdma_cm_id *a = new_id(sch), *b = new_id(sch), *c = new_id(sch);
    MUST(reuse(a, 1) == 0 && reuse(b, 1) == 0 && reuse(c, 1) == 0);
    printf("a: %s\n", bind_to(a, ip, SERVICE));
    printf("b: %s\n", bind_to(b, ip, SERVICE));
    printf("an id without it: %s\n", bind_to(new_id(sch), ip, SERVICE));
    TRY(reuse(b, 0));
    TRY(rdma_listen(a, 1));
    TRY(rdma_destroy_id(b));
    TRY(rdma_listen(a, 1));
    printf("c, now that a listens: %s\n", bind_to(c, ip, SERVICE));
    TRY(reuse(a, 1));
    return 0;
}
