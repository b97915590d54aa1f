#include "connect.h"

/* What each host tells the other, over TCP. */
struct card {
    uint32_t qpn;
    uint16_t lid;
};

/* Takes the QP to RTR. Returns 0 or an errno. */
int connect_qp(struct ibv_context *context,
               struct ibv_qp *qp)
{
    struct ibv_port_attr port;
    struct card own = {.qpn = qp->qp_num}, peer;

    ibv_query_port(context, 1, &port);
    own.lid = port.lid;
    swap_cards(&own, &peer, sizeof own);

    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_RTR,
        .dest_qp_num = peer.qpn,
        .path_mtu = IBV_MTU_4096,
        .ah_attr = {.port_num = 1, .dlid = peer.lid},
    };
    return ibv_modify_qp(qp, &attr, RTR_MASK);
}
