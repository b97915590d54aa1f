#include "connect.h"

/* What each host tells the other, over TCP. */
struct card {
    uint32_t qpn;
    uint16_t lid;
    union ibv_gid gid;
    enum ibv_mtu mtu;
};

/* Takes the QP to RTR. Returns 0 or an errno. */
int connect_qp(struct ibv_context *context,
               struct ibv_qp *qp)
{
    struct ibv_port_attr port;
    struct card own = {.qpn = qp->qp_num}, peer;

    ibv_query_port(context, 1, &port);
    own.lid = port.lid;
    own.mtu = port.active_mtu;
    ibv_query_gid(context, 1, 0, &own.gid);
    swap_cards(&own, &peer, sizeof own);

    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_RTR,
        .dest_qp_num = peer.qpn,
        .path_mtu = peer.mtu,
        .ah_attr = {.port_num = 1, .dlid = peer.lid,
            .is_global = 1,
            .grh = {.dgid = peer.gid, .sgid_index = 0,
                    .hop_limit = 64}},
    };
    return ibv_modify_qp(qp, &attr, RTR_MASK);
}
