/* The addresses and ports on each side, with a wildcard listener and with a source address. */
#include "rig_stages.h"

#define SERVICE 7800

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
    struct rdma_event_channel *sch = rdma_create_event_channel(), *cch = rdma_create_event_channel();
    struct rdma_cm_id *listener = listen_on(sch, "0.0.0.0", SERVICE), *cid = new_id(cch), *sid;
    struct sockaddr_in to = address(ip, SERVICE), from = address(ip, 0), absent = address("203.0.113.77", 0);
    struct sockaddr *dst = (struct sockaddr *)&to, *src = (struct sockaddr *)&from, *foreign = (struct sockaddr *)&absent;
    where("new id", cid);
    where("listener", listener);
    TRY(rdma_resolve_addr(cid, NULL, dst, 2000));
    take_event("client", cch);
    where("client", cid);
    TRY(rdma_resolve_addr(cid, NULL, dst, 2000));
    TRY(rdma_resolve_route(cid, 2000));
    take_event("client", cch);
    equip("client", cid);
    MUST(rdma_connect(cid, NULL) == 0);
    where("server", sid = take_event("server", sch));
    where("listener", listener);
    printf("the server's peer port is the client's: %d\n", rdma_get_dst_port(sid) == rdma_get_src_port(cid));
    printf("num_paths: client %d, server %d\n", cid->route.num_paths, sid->route.num_paths);
    puts("-- with a source address");
    cid = new_id(cch);
    TRY(rdma_resolve_addr(cid, src, dst, 2000));
    take_event("client", cch);
    where("client", cid);
    from.sin_port = htons(SERVICE + 1);
    cid = new_id(cch);
    TRY(rdma_resolve_addr(cid, src, dst, 2000));
    take_event("client", cch);
    printf("kept its source port: %d\n", rdma_get_src_port(cid) == from.sin_port);
    puts("-- that port again, then an address this host does not have");
    TRY(rdma_resolve_addr(new_id(cch), src, dst, 2000));
    TRY(rdma_resolve_addr(new_id(cch), foreign, dst, 2000));
    return 0;
}
