/* A request beyond the backlog is not rejected: it is dropped, and its retry gets in later. */
#include "rig_stages.h"

#define SERVICE 7720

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
