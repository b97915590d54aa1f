#include "server.h"

/* Handles requests until `handle` returns false.
 * While there are none, it sleeps and leaves the core to others. */
void serve(struct ibv_comp_channel *channel, struct ibv_cq *cq)
{
    struct ibv_wc wc;
    struct ibv_cq *woken;
    void *context;

    for (;;) {
        ibv_req_notify_cq(cq, 0);
        if (ibv_poll_cq(cq, 1, &wc) > 0 && !handle(&wc))
            return;

        ibv_get_cq_event(channel, &woken, &context);
        ibv_ack_cq_events(woken, 1);
    }
}
