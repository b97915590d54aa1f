#include <stdlib.h>
#include <iba/ib_al.h>

typedef struct qp qp_t;

/* A completion queue, with the QPs that are bound to it.
 * Each binding holds a reference on the CQ. The list holds
 * none on the QPs. */
typedef struct {
    al_obj_t obj;
    cl_spinlock_t lock; /* guards the list */
    int bound;
    qp_t *qps[2];
} cq_t;

struct qp {
    al_obj_t obj;
    cq_t *cq;
};

void destroying_cq(al_obj_t *obj);
ib_api_status_t ib_destroy_cq(cq_t *cq);
