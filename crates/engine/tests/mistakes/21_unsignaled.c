/* Polling for ever. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
#if FOR_EVER || GIVES_UP
    wr.send_flags = 0;
#endif
    if (is_server)
        post_recv(64);
    meet();
    if (is_server)
        return next_status();
    post_send();
#if GIVES_UP
    for (int i = 0; i < 1000; i++)
        if (ibv_poll_cq(cq, 1, &wc))
            return 0;
    ibv_destroy_qp(qp);
    return 1;
#endif
    return next_status();
}
