/* It works here, and would fail elsewhere. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
    make_qp();
#if LKEY_AS_RKEY
    own.rkey = mr->lkey;
#endif
    swap_cards();
#if RECEIVE_RACES
    attr.rnr_retry = 3;
#endif
    connect_qp();
#if RKEY_AS_LKEY
    sge.lkey = mr->rkey;
#endif
    wr.opcode = IBV_WR_RDMA_WRITE_WITH_IMM;
#if RECEIVE_RACES
    meet();
    if (is_server)
        usleep(100), post_recv(0);
#else
    if (is_server)
        post_recv(0);
    meet();
#endif
    if (!is_server) {
        post_send();
        usleep(100);
#if EARLY_REUSE
        buf[63] = 1;
#endif
        next_status();
        buf[63] = 2;
    }
    meet();
    return wc.status;
}
