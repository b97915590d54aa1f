/* The client polls, and then arms its CQ. A completion between the two raises no event. */
#include "peer.h"

int main(int argc, char **argv)
{
    dial(argc);
    struct ibv_comp_channel *channel = ibv_create_comp_channel(rig.ctx);
    struct ibv_qp_init_attr init = qp_recipe(IBV_QPT_RC, ibv_create_cq(rig.ctx, 4, NULL, channel, 0));
    struct end e = end_from("", &init);
    expect(&e, 0);
    connect_end(&e, good_attr(0));
    if (is_client) {
        struct ibv_wc wc;
        struct ibv_cq *cq;
        void *context;
        for (;;) {
#ifdef FIXED
            ibv_req_notify_cq(e.cq, 0);
#endif
            if (ibv_poll_cq(e.cq, 1, &wc))
                break;
#ifndef FIXED
            ibv_req_notify_cq(e.cq, 0);
#endif
            MUST(ibv_get_cq_event(channel, &cq, &context) == 0);
            ibv_ack_cq_events(cq, 1);
        }
    } else {
        usleep(1000);
        send_at(&e, 2, 0, 32);
        complete(&e);
    }
    meet();
}
