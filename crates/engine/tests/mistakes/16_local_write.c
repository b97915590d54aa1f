/* A registration or a READ is refused. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
#if REMOTE_WRITE
    rights = IBV_ACCESS_REMOTE_WRITE;
#elif REMOTE_ATOMIC
    rights = IBV_ACCESS_REMOTE_ATOMIC;
#elif READ_ONLY
    rights = IBV_ACCESS_REMOTE_READ;
#endif
    make_qp();
    swap_cards();
    connect_qp();
    wr.opcode = IBV_WR_RDMA_READ;
    return converse(64);
}
