#include <lab/harness.h>
#include "mthca.h"

extern struct ibv_qp_cap asked;

/* What the call did. The goals and the map read this. */
extern struct seen {
    struct mthca_qp *provider_qp; /* what the provider returned */
    bool kernel_asked;
    struct mthca_wq sq, rq;       /* as the kernel was given them */
    uint32_t kernel_inline;       /* likewise */
    uint64_t largest_allocation;
    bool made, within_limits, granted;
} seen;

struct ibv_context *open_mthca0(void);
void judge(struct ibv_qp *made, const struct ibv_qp_init_attr *got);
void tidy_up(struct ibv_qp *made, struct ibv_cq *cq, struct ibv_pd *pd);
