#include "connect.h"

/* What each host tells the other. */
struct card { uint32_t lid, qpn, psn; };

void connect_qp(struct ibv_qp *qp, uint32_t lid,
                uint32_t psn)
{
    struct card peer, own = {.lid = lid,
        .qpn = qp->qp_num, .psn = psn};
    swap(&own, &peer, sizeof peer); /* over TCP */

    struct ibv_qp_attr init = {.qp_state = IBV_QPS_INIT,
        .port_num = 1, .pkey_index = 0,
        .qp_access_flags = 0};
    MUST(ibv_modify_qp(qp, &init, IBV_QP_STATE |
        IBV_QP_PORT | IBV_QP_PKEY_INDEX |
        IBV_QP_ACCESS_FLAGS));
    post_receive();

    struct ibv_qp_attr rtr = {.qp_state = IBV_QPS_RTR,
        .ah_attr = {.dlid = peer.lid, .port_num = 1},
        .dest_qp_num = peer.qpn, /* whom to send to */
        .rq_psn = peer.psn, /* the first PSN to expect */
        .path_mtu = IBV_MTU_1024,
        .max_dest_rd_atomic = 1, .min_rnr_timer = 12};
    MUST(ibv_modify_qp(qp, &rtr, IBV_QP_STATE |
        IBV_QP_AV | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
        IBV_QP_PATH_MTU | IBV_QP_MAX_DEST_RD_ATOMIC));

    struct ibv_qp_attr rts = {.qp_state = IBV_QPS_RTS,
        .sq_psn = psn, /* the first PSN to send */
        .timeout = 14, .retry_cnt = 2, .rnr_retry = 0,
        .max_rd_atomic = 1};
    MUST(ibv_modify_qp(qp, &rts, IBV_QP_STATE |
        IBV_QP_SQ_PSN | IBV_QP_TIMEOUT |
        IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
        IBV_QP_MAX_QP_RD_ATOMIC));
}
