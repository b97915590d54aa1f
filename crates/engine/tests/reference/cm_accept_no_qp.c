/* Accepting on an id that has no QP. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the number of a QP made with plain verbs", CONNECTING);
    sid = take_event("server", sch);
    MUST(rig.pd = ibv_alloc_pd(rig.ctx = sid->verbs));
    server = end_new("server", IBV_QPT_RC);
    struct rdma_conn_param p = {.qp_num = server.qp->qp_num};
    TRY(rdma_accept(sid, &p));
    see("client", cch, PATIENCE_MS);
    see("server", sch, PATIENCE_MS);
    show_state(&client);
    show_state(&server);
    return 0;
}
