#include "batch.h"

/* Writes `count` records to the server's log.
 * When it returns, they must all be there. */
void write_batch(struct ibv_qp *qp, struct ibv_cq *cq, int count)
{
    for (int n = 1; n <= count; n++) {
        /* A WRITE of record n, with n as its wr_id. */
        struct ibv_send_wr wr = record_write(n), *bad;

        if (n == count)
            wr.send_flags = IBV_SEND_SIGNALED;
        while (ibv_post_send(qp, &wr, &bad) == ENOMEM)
            next_completion(cq);
    }
    next_completion(cq);
}

/* Waits for a completion, and returns its wr_id. */
int next_completion(struct ibv_cq *cq)
{
    struct ibv_wc wc;

    while (ibv_poll_cq(cq, 1, &wc) == 0)
        ;
    if (wc.status != IBV_WC_SUCCESS)
        lab_fail("WRITE %d fails: %s", (int)wc.wr_id,
                 ibv_wc_status_str(wc.status));
    return wc.wr_id;
}
