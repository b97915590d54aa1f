/* EBUSY. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
    make_qp();
#if !CQ_IN_USE && !PD_IN_USE
    ibv_destroy_qp(qp);
    ibv_dereg_mr(mr);
#endif
#if !PD_IN_USE
    MUST(ibv_destroy_cq(cq) == 0);
#endif
    MUST(ibv_dealloc_pd(pd) == 0);
}
