#include "cq.h"

/* Destroy's hook has nothing to do: no QP is left by then. */
void destroying_cq(al_obj_t *obj)
{
}

ib_api_status_t ib_destroy_cq(cq_t *cq)
{
    cl_spinlock_acquire(&cq->lock);
    bool busy = cq->bound > 0;
    cl_spinlock_release(&cq->lock);
    if (busy)
        return IB_RESOURCE_BUSY;

    ref_al_obj(&cq->obj);
    destroy_al_obj(&cq->obj);
    return IB_SUCCESS;
}
