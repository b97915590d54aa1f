/* A request beyond the backlog is not rejected: it is dropped, and its retry gets in later. */
#include "rig_cm.h"

#define SERVICE 7720
static const char *ip;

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

static const char *bind_to(struct rdma_cm_id *id, const char *to, int port)
{
    struct sockaddr_in sin = address(to, port);
    return sys_result(rdma_bind_addr(id, (struct sockaddr *)&sin));
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    struct rdma_event_channel *sch = rdma_create_event_channel(), *cch = rdma_create_event_channel();
    struct rdma_cm_id *listener = new_id(sch);
    printf("bind: %s\n", bind_to(listener, ip, SERVICE));
    MUST(rdma_listen(listener, 2) == 0);
    struct rdma_cm_id *ids[3];
    for (int i = 0; i < 3; i++)
        equip("client", ids[i] = routed(cch, ip, SERVICE));
    for (int i = 0; i < 3; i++)
        printf("connect: %s\n", sys_result(rdma_connect(ids[i], NULL)));
    see("clients", cch, 300);
    for (int i = 0; i < 3; i++)
        see("server", sch, QUIET_MS);
    puts("-- reading a request frees its place, even if it is not answered");
    see("server", sch, 25000);
    see("clients", cch, QUIET_MS);
    return 0;
}
