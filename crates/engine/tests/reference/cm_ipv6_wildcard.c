/* An IPv4 client and a listener on the IPv6 wildcard, by default and with AFONLY off and on. */
#include "rig_cm.h"

#define SERVICE 7820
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

static void drop(struct rdma_cm_id *id)
{
    if (id->qp)
        rdma_destroy_qp(id);
    MUST(rdma_destroy_id(id) == 0);
}

static const char *text(struct sockaddr *sa)
{
    static char s[INET6_ADDRSTRLEN];
    if (!sa || !sa->sa_family)
        return sa ? "unset" : "NULL";
    inet_ntop(sa->sa_family, sa->sa_family == AF_INET ? (void *)&((struct sockaddr_in *)sa)->sin_addr
                                                      : (void *)&((struct sockaddr_in6 *)sa)->sin6_addr, s, sizeof s);
    return strcmp(s, ip) ? s : "this host";
}

static const char *port_kind(int port) { return !port ? "0" : ntohs(port) == SERVICE ? "the service" : "another"; }

static void where(const char *who, struct rdma_cm_id *id)
{
    printf("%s: local %s, port %s", who, text(rdma_get_local_addr(id)), port_kind(rdma_get_src_port(id)));
    printf("; peer %s, port %s", text(rdma_get_peer_addr(id)), port_kind(rdma_get_dst_port(id)));
    printf("; device %d\n", id->verbs != NULL);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    for (int afonly = -1; afonly <= 1; afonly++) {
        struct rdma_event_channel *sch = rdma_create_event_channel(), *cch = rdma_create_event_channel();
        struct rdma_cm_id *listener = new_id(sch), *cid;
        struct sockaddr_in6 any = {.sin6_family = AF_INET6, .sin6_port = htons(SERVICE)};
        printf("-- AFONLY %s\n", afonly < 0 ? "not set" : afonly ? "1" : "0");
        if (afonly >= 0)
            MUST(rdma_set_option(listener, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &afonly, sizeof afonly) == 0);
        MUST(rdma_bind_addr(listener, (struct sockaddr *)&any) == 0 && rdma_listen(listener, 1) == 0);
        where("listener", listener);
        equip("client", cid = routed(cch, ip, SERVICE));
        MUST(rdma_connect(cid, NULL) == 0);
        struct rdma_cm_event *ev = next_event("server", sch, 1000);
        if (ev) {
            struct rdma_cm_id *sid = ev->id;
            where("server", sid);
            rdma_ack_cm_event(ev);
            drop(sid);
        }
        see("client", cch, PATIENCE_MS);
        drop(listener);
    }
    return 0;
}
