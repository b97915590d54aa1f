/* Data that overtakes the RTU is delivered, and rdma_notify establishes the server's id. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the client holds back its RTU", ROUTED);
    rdma_destroy_qp(cid);
    cid->qp = NULL;
    MUST(rig.pd = ibv_alloc_pd(rig.ctx = cid->verbs));
    client = end_new("client", IBV_QPT_RC);
    struct rdma_conn_param p = {.qp_num = client.qp->qp_num, .retry_count = 7, .rnr_retry_count = 7};
    MUST(rdma_connect(cid, &p) == 0);
    server = equip("server", sid = take_event("server", sch));
    MUST(recv_at(&server, 1, 0, 64) == 0 && rdma_accept(sid, NULL) == 0);
    take_event("client", cch);
    for (int s = IBV_QPS_INIT; s <= IBV_QPS_RTS; s++) {
        struct ibv_qp_attr attr = {.qp_state = s};
        int mask;
        MUST(rdma_init_qp_attr(cid, &attr, &mask) == 0 && ibv_modify_qp(client.qp, &attr, mask) == 0);
    }
    MUST(send_at(&client, 2, 0, 12) == 0);
    show(&client);
    show(&server);
    see("server", sch, QUIET_MS);
    TRY(rdma_notify(sid, IBV_EVENT_COMM_EST));
    see("server", sch, PATIENCE_MS);
    TRY(rdma_notify(sid, IBV_EVENT_COMM_EST));
    TRY(rdma_establish(cid));
    see("server", sch, QUIET_MS);
    return 0;
}
