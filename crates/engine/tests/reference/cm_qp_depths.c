/* RDMA_MAX_RESP_RES and RDMA_MAX_INIT_DEPTH, and depths above the device's or the peer's. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    trial("the client asks for the maximum", PARAM(RDMA_MAX_RESP_RES, RDMA_MAX_INIT_DEPTH, 7, 7), PARAM(2, 4, 7, 7));
    trial("the server grants the maximum", PARAM(2, 4, 7, 7), PARAM(RDMA_MAX_RESP_RES, RDMA_MAX_INIT_DEPTH, 7, 7));
    trial("both", PARAM(RDMA_MAX_RESP_RES, RDMA_MAX_INIT_DEPTH, 7, 7), PARAM(RDMA_MAX_RESP_RES, RDMA_MAX_INIT_DEPTH, 7, 7));
    trial("the server grants more than was asked", PARAM(1, 2, 7, 7), PARAM(8, 4, 7, 7));
    trial("the client is zeroed and the server is not", PARAM(0, 0, 7, 7), PARAM(2, 4, 7, 7));
    begin("one above the device's limit", ROUTED);
    int rr = rig.dev.max_qp_rd_atom + 1, id = rig.dev.max_qp_init_rd_atom + 1;
    MUST(rr < 255 && id < 255);
    printf("connect, responder_resources: %s\n", sys_result(rdma_connect(cid, PARAM(rr, 1, 7, 7))));
    printf("connect, initiator_depth: %s\n", sys_result(rdma_connect(cid, PARAM(1, id, 7, 7))));
    printf("connect properly: %s\n", sys_result(rdma_connect(cid, &usual)));
    server = equip("server", sid = take_event("server", sch));
    printf("accept, responder_resources: %s\n", sys_result(rdma_accept(sid, PARAM(rr, 1, 7, 7))));
    printf("accept, initiator_depth: %s\n", sys_result(rdma_accept(sid, PARAM(1, id, 7, 7))));
    show_state(&server);
    printf("accept properly: %s\n", sys_result(rdma_accept(sid, &usual)));
    take_event("client", cch);
    return 0;
}
