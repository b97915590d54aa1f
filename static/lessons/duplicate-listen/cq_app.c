/* One thread destroys a CQ while another destroys one of its QPs. */
#include <pthread.h>
#include <lab/harness.h>
#include "cq.h"

bool was_busy;

/* Destroy's hook for a QP: unbind it from its CQ. */
static void destroying_qp(al_obj_t *obj)
{
    cq_t *cq = ((qp_t *)obj)->cq;

    cl_spinlock_acquire(&cq->lock);
    for (int i = 0; i < cq->bound; i++)
        if (&cq->qps[i]->obj == obj)
            cq->qps[i] = cq->qps[--cq->bound];
    cl_spinlock_release(&cq->lock);
    deref_al_obj(&cq->obj);
}

static qp_t *create_qp(cq_t *cq)
{
    qp_t *qp = calloc(1, sizeof *qp);
    construct_al_obj(&qp->obj, AL_OBJ_TYPE_H_QP);
    init_al_obj(&qp->obj, destroying_qp);
    ref_al_obj(&cq->obj); /* the binding's */
    qp->cq = cq;
    return cq->qps[cq->bound++] = qp;
}

/* This thread holds the creator's reference to its QP. */
static void *owner(void *qp)
{
    destroy_al_obj(qp);
    return NULL;
}

int main(void)
{
    cq_t *cq = calloc(1, sizeof *cq);
    construct_al_obj(&cq->obj, AL_OBJ_TYPE_H_CQ);
    init_al_obj(&cq->obj, destroying_cq);
    deref_al_obj(&cq->obj);
    qp_t *mine = create_qp(cq);
    deref_al_obj(&mine->obj);
    pthread_t thread;
    pthread_create(&thread, NULL, owner, create_qp(cq));
    lab_begin();

    ib_api_status_t status = ib_destroy_cq(cq);
    pthread_join(thread, NULL);

    if (status == IB_RESOURCE_BUSY) {
        /* Nothing has changed: destroy the QP, and try again. */
        was_busy = true;
        ref_al_obj(&mine->obj);
        destroy_al_obj(&mine->obj);
        status = ib_destroy_cq(cq);
    }
    lab_require(status == IB_SUCCESS, "the CQ could not be destroyed");
    lab_done();
    return 0;
}
