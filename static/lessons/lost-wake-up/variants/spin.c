#include "server.h"

/* Handles requests until `handle` returns false.
 * It never sleeps, so it cannot miss a wake-up. */
void serve(struct ibv_comp_channel *channel, struct ibv_cq *cq)
{
    struct ibv_wc wc;

    for (;;) {
        while (ibv_poll_cq(cq, 1, &wc) > 0)
            if (!handle(&wc))
                return;
    }
}
