/* One poll for each event works as long as more completions keep coming. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    for (int i = 0; is_server && i < 3; i++)
        post_recv(64);
    ibv_req_notify_cq(cq, 0);
    meet();
    if (!is_server) {
        post_send();
        post_send();
        usleep(1000);
        post_send();
    }
    for (int i = 0; is_server && i < 2; i++) {
        void *context;
        ibv_get_cq_event(channel, &cq, &context);
        ibv_ack_cq_events(cq, 1);
        usleep(100);
        ibv_req_notify_cq(cq, 0);
#if ONE_POLL
        ibv_poll_cq(cq, 1, &wc);
#else
        while (ibv_poll_cq(cq, 1, &wc)) {}
#endif
    }
    meet();
}
