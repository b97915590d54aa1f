/* An IPv4 client and a listener on the IPv6 wildcard, by default and with AFONLY off and on. */
#include "rig_stages.h"

#define SERVICE 7820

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
