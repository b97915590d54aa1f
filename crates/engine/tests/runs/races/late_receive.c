/* The client posts its receive after asking for the answer, and the server does not retry. */
#include "peer.h"

int main(int argc, char **argv)
{
    dial(argc);
    struct end e = end_new("", IBV_QPT_RC);
    struct ibv_qp_attr attr = good_attr(0);
    attr.rnr_retry = 0;
    if (!is_client)
        expect(&e, 32);
    connect_end(&e, attr);
    if (is_client) {
#ifdef FIXED
        recv_at(&e, 1, 32, 32);
        send_at(&e, 2, 0, 32);
#else
        send_at(&e, 2, 0, 32);
        recv_at(&e, 1, 32, 32);
#endif
        complete(&e);
    } else {
        complete(&e);
        send_at(&e, 2, 0, 32);
    }
    complete(&e);
    meet();
}
