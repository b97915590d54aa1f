#include "ship.h"

/* Takes `count` completions. Returns the first failure. */
static struct ibv_wc collect(struct ibv_cq *cq, int count)
{
    struct ibv_wc wc, failure = {.status = IBV_WC_SUCCESS};

    while (count-- > 0) {
        while (ibv_poll_cq(cq, 1, &wc) == 0)
            ;
        if (wc.status == IBV_WC_SUCCESS)
            continue;
        printf("record %d: status %d\n",
               (int)wc.wr_id, wc.status);
        if (failure.status == IBV_WC_SUCCESS)
            failure = wc;
    }
    return failure;
}

/* Sends every record. If one fails, goes on with the next. */
void ship(struct ibv_qp *qp, struct ibv_cq *cq)
{
    struct ibv_wc failure;
    int next = 1;

    while (next <= RECORDS) {
        post_records(qp, next);
        failure = collect(cq, RECORDS - next + 1);
        if (failure.status == IBV_WC_SUCCESS)
            return;

        set_aside(&failure);
        next = failure.wr_id + 1;
    }
}
