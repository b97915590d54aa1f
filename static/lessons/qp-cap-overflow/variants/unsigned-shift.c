#include "mthca.h"

/* Sizes both queues and allocates their buffer. */
static int mthca_alloc_qp_buf(struct mthca_qp *qp,
                              struct ibv_qp_cap *cap, int ud)
{
    struct mthca_wq *rq = &qp->rq, *sq = &qp->sq;

    rq->max_gs = cap->max_recv_sge;
    rq->size = NEXT_SEG + rq->max_gs * DATA_SEG;
    for (rq->wqe_shift = 6; 1U << rq->wqe_shift < rq->size;
         rq->wqe_shift++) {}

    sq->max_gs = align(cap->max_inline_data + INLINE_HDR,
                       DATA_SEG) / DATA_SEG;
    if (sq->max_gs < cap->max_send_sge)
        sq->max_gs = cap->max_send_sge;
    sq->size = NEXT_SEG + sq->max_gs * DATA_SEG +
               (ud ? UD_SEG : BIND_SEG);
    for (sq->wqe_shift = 6; 1U << sq->wqe_shift < sq->size;
         sq->wqe_shift++) {}

    qp->send_wqe_offset = align(cap->max_recv_wr << rq->wqe_shift,
                                1 << sq->wqe_shift);
    qp->buf_size = qp->send_wqe_offset +
                   (cap->max_send_wr << sq->wqe_shift);
    qp->buf = calloc(1, align(qp->buf_size, PAGE_SIZE));
    return qp->buf ? 0 : -1;
}

struct mthca_qp *mthca_create_qp(struct ibv_pd *pd,
                                 struct ibv_qp_init_attr *attr)
{
    struct ibv_qp_cap *cap = &attr->cap;
    int ud = attr->qp_type == IBV_QPT_UD;

    struct mthca_qp *qp = calloc(1, sizeof *qp);
    if (mthca_alloc_qp_buf(qp, cap, ud) ||
        ibv_cmd_create_qp(pd, qp, attr)) {
        free(qp->buf);
        free(qp);
        return NULL;
    }

    /* Tell the caller what it really got. */
    cap->max_send_sge = qp->sq.max_gs;
    cap->max_inline_data = (1 << qp->sq.wqe_shift) - NEXT_SEG -
                           (ud ? UD_SEG : RADDR_SEG) - INLINE_HDR;
    return qp;
}
