#include "cq.h"

/* Destroy's hook: a CQ takes its QPs with it. */
void destroying_cq(al_obj_t *obj)
{
    cq_t *cq = (cq_t *)obj;

    cl_spinlock_acquire(&cq->lock);
    while (cq->bound > 0) {
        qp_t *qp = cq->qps[--cq->bound];
        cl_spinlock_release(&cq->lock);

        ref_al_obj(&qp->obj);
        destroy_al_obj(&qp->obj);

        cl_spinlock_acquire(&cq->lock);
    }
    cl_spinlock_release(&cq->lock);
}

ib_api_status_t ib_destroy_cq(cq_t *cq)
{
    ref_al_obj(&cq->obj);
    destroy_al_obj(&cq->obj);
    return IB_SUCCESS;
}
