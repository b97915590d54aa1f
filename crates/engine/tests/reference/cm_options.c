/* rdma_set_option: TOS, ACK_TIMEOUT and bad arguments. */
#include "rig_stages.h"

static int set(struct rdma_cm_id *id, int option, uint8_t value)
{
    return rdma_set_option(id, RDMA_OPTION_ID, option, &value, 1);
}

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    int wide = 1;
    begin("ACK_TIMEOUT on both sides", ROUTED);
    struct rdma_cm_id *fresh = new_id(cch);
    TRY(set(cid, RDMA_OPTION_ID_ACK_TIMEOUT, 12));
    MUST(rdma_connect(cid, &usual) == 0);
    server = equip("server", sid = take_event("server", sch));
    printf("the server's id: ");
    TRY(set(sid, RDMA_OPTION_ID_ACK_TIMEOUT, 13));
    MUST(rdma_accept(sid, &usual) == 0);
    take_event("client", cch);
    printf("timeout: client %d, server %d\n", query(client.qp).timeout, query(server.qp).timeout);
    TRY(set(cid, RDMA_OPTION_ID_TOS, 32));
    TRY(set(fresh, RDMA_OPTION_ID_TOS, 32));
    TRY(set(fresh, RDMA_OPTION_ID_ACK_TIMEOUT, 32));
    TRY(set(fresh, RDMA_OPTION_ID_REUSEADDR, 1));
    TRY(set(fresh, 99, 1));
    TRY(rdma_set_option(fresh, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &wide, sizeof wide));
    TRY(rdma_set_option(fresh, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &wide, sizeof wide));
    TRY(rdma_set_option(fresh, 99, 0, &wide, sizeof wide));
    return 0;
}
