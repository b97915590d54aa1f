/* ibv_modify_qp to RTR fails. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
#if LID_ONLY
    attr.ah_attr.is_global = 0;
#elif GID_INDEX
    attr.ah_attr.grh.sgid_index = 5;
#elif MISSING_BIT
    rtr_mask &= ~IBV_QP_MIN_RNR_TIMER;
#elif EXTRA_BIT
    rtr_mask |= IBV_QP_SQ_PSN;
#endif
    connect_qp();
    return converse(64);
}
