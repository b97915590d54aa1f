/* Status 12 in the middle of a run. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    MUST(converse(64) == IBV_WC_SUCCESS);
    wr.opcode = IBV_WR_RDMA_WRITE;
    if (is_server) {
#if DESTROYED
        ibv_destroy_qp(qp);
#elif EXITED
        return 0;
#endif
    } else {
        usleep(1000);
        post_send();
        MUST(next_status() == IBV_WC_SUCCESS);
    }
    meet();
}
