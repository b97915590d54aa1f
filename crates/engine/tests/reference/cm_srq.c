/* rdma_create_srq, and a connection that receives through it. */
#include "rig_stages.h"
#include <rdma/rdma_verbs.h>

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the server has an SRQ", CONNECTING);
    sid = take_event("server", sch);
    struct ibv_srq_init_attr shared = {.attr = {.max_wr = 4, .max_sge = 1}};
    struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, NULL);
    static char buf[64];
    struct ibv_wc wc;
    TRY(rdma_create_srq(sid, NULL, &shared));
    printf("srq %d, on id->pd %d, recv_cq %d\n", !!sid->srq, sid->srq->pd == sid->pd, !!sid->recv_cq);
    TRY(rdma_create_qp(sid, NULL, &init));
    printf("the QP uses it: %d\n", sid->qp->srq == sid->srq);
    struct ibv_mr *mr = rdma_reg_msgs(sid, buf, sizeof buf);
    TRY(rdma_post_recv(sid, (void *)1, buf, sizeof buf, mr));
    MUST(rdma_accept(sid, &usual) == 0);
    struct rdma_cm_event *ev = next_event("client", cch, PATIENCE_MS);
    MUST(ev);
    printf("param.conn.srq %d\n", ev->param.conn.srq);
    rdma_ack_cm_event(ev);
    MUST(send_at(&client, 2, 0, 12) == 0);
    show(&client);
    MUST(rdma_get_recv_comp(sid, &wc) == 1);
    print_wc("server", &wc);
    rdma_destroy_qp(sid);
    rdma_destroy_srq(sid);
    printf("after destroying: qp %d, srq %d\n", !!sid->qp, !!sid->srq);
    return 0;
}
