/* Status 13, or a stall. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
#if GIVES_UP
    attr.rnr_retry = 2;
#endif
    connect_qp();
#if GIVES_UP || STALLS || NEVER
    meet();
#endif
    if (is_server) {
        usleep(1200000); /* So long that the barrier's microseconds do not show in the lateness. */
#if !NEVER
        post_recv(64);
#endif
    }
#if !(GIVES_UP || STALLS || NEVER)
    meet();
#endif
    if (!is_server) {
        post_send();
        next_status();
    }
    meet();
    return wc.status;
}
