/* Teardown hangs on a CQ. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    wr.opcode = IBV_WR_RDMA_WRITE;
    meet();
    for (int i = 0; i < 3; i++) {
        void *context;
        ibv_req_notify_cq(cq, 0);
        post_send();
        ibv_get_cq_event(channel, &cq, &context);
        next_status();
    }
    meet();
#if !UNACKNOWLEDGED && !ONLY_EXITS
    ibv_ack_cq_events(cq, 3);
#endif
#if !ONLY_EXITS
    ibv_destroy_qp(qp);
    ibv_destroy_cq(cq);
#endif
}
