#include "sender.h"

/* Takes the client's RC QP from RTR to RTS. */
void start_sending(struct ibv_qp *qp)
{
    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_RTS,
        .sq_psn = 1,
        .timeout = 14, /* 4.096 us * 2^14 = 67 ms */
        .retry_cnt = 1,
        .rnr_retry = 7,
        .max_rd_atomic = 1,
    };
    ibv_modify_qp(qp, &attr, IBV_QP_STATE |
        IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
        IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
}

/* Returns the first bad status, if there is one. */
enum ibv_wc_status send_all(struct pair *p)
{
    post_message(p, 1);
    post_message(p, 2);
    post_message(p, 3);

    for (int i = 0; i < MESSAGES; i++) {
        struct ibv_wc wc = pair_wait(p);
        if (wc.status != IBV_WC_SUCCESS)
            return wc.status;
    }
    return IBV_WC_SUCCESS;
}
