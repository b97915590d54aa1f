/* The server polls a flag that arrives in the first packet of a WRITE, and reads data from the last. */
#include "peer.h"

#define SIZE 3000

int main(int argc, char **argv)
{
    dial(argc);
    struct end e = end_new("", IBV_QPT_RC);
    struct card peer = connect_end(&e, good_attr(0));
    if (is_client) {
        memset(e.buf, 1, SIZE);
#ifdef FIXED
        one_sided(&e, 1, IBV_WR_RDMA_WRITE, sge_at(&e, 1, SIZE - 1), peer.buf + 1, peer.rkey);
        complete(&e);
        one_sided(&e, 2, IBV_WR_RDMA_WRITE, sge_at(&e, 0, 1), peer.buf, peer.rkey);
#else
        one_sided(&e, 1, IBV_WR_RDMA_WRITE, sge_at(&e, 0, SIZE), peer.buf, peer.rkey);
#endif
        complete(&e);
    } else {
        while (!*(volatile char *)e.buf) {}
        MUST(e.buf[SIZE - 1] == 1);
    }
    meet();
}
