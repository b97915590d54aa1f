/* Waiting for an event for ever. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    meet();
    if (is_server)
        return meet(), 0;
    wr.opcode = IBV_WR_RDMA_WRITE;
#if !LATE_ARM && !NEVER_ARMED
    ibv_req_notify_cq(cq, 0);
#endif
    post_send();
    post_send();
    usleep(100);
#if LATE_ARM
    ibv_req_notify_cq(cq, 0);
#endif
    for (int done = 0; done < 2;) {
        void *context;
        ibv_get_cq_event(channel, &cq, &context);
        ibv_ack_cq_events(cq, 1);
#if !NOT_REARMED
        ibv_req_notify_cq(cq, 0);
#endif
#if ONE_POLL || NOT_REARMED
        done += ibv_poll_cq(cq, 1, &wc);
#else
        while (ibv_poll_cq(cq, 1, &wc))
            done++;
#endif
    }
    meet();
}
