/* What lies around the provider: libibverbs above it,
 * and the kernel driver of July 2005 below it. */
#include <stdio.h>
#include "judge.h"

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd,
                             struct ibv_qp_init_attr *attr)
{
    seen.provider_qp = mthca_create_qp(pd, attr);
    return seen.provider_qp ? seen.provider_qp->ibv_qp : NULL;
}

static int refuse(const char *why)
{
    puts(why);
    return EINVAL;
}

int ibv_cmd_create_qp(struct ibv_pd *pd, struct mthca_qp *qp,
                      const struct ibv_qp_init_attr *attr)
{
    struct ibv_qp_init_attr adapter = *attr;
    struct ibv_qp_cap *cap = &adapter.cap;

    seen.kernel_asked = true;
    seen.kernel_inline = cap->max_inline_data;
    seen.sq = qp->sq;
    seen.rq = qp->rq;

    if (cap->max_send_wr > 65536 || cap->max_recv_wr > 65536)
        return refuse("kernel: refused, over 65536 work requests");
    if (cap->max_send_sge > 64 || cap->max_recv_sge > 64)
        return refuse("kernel: refused, over 64 SGEs");

    /* Inline data takes the place of data segments.
     * This sum has 32 bits, so it can wrap too. */
    uint32_t segments = (cap->max_inline_data + 4 + 15) / 16;
    if (segments > DEVICE_MAX_SGE)
        return refuse("kernel: refused, too much inline data");
    if (cap->max_send_sge < segments)
        cap->max_send_sge = segments;
    cap->max_inline_data = 0;

    qp->ibv_qp = ib_create_qp(pd, &adapter);
    return qp->ibv_qp ? 0 : errno;
}
