/* Status 10. */
#include "pair.h"

int main(int argc, char **argv)
{
    open_device(argc, argv);
#if NO_RIGHT
    rights = IBV_ACCESS_LOCAL_WRITE;
#endif
    make_qp();
#if OTHER_PD
    own.rkey = ibv_reg_mr(ibv_alloc_pd(ctx), buf, SIZE, rights)->rkey;
#endif
    swap_cards();
    connect_qp();
    wr.opcode = IBV_WR_RDMA_WRITE;
#if PAST_END
    wr.wr.rdma.remote_addr += SIZE - 60;
#elif SWAPPED_KEY
    wr.wr.rdma.rkey = htonl(peer.rkey);
#elif SWAPPED_ADDRESS
    wr.wr.rdma.remote_addr = htobe64(peer.addr);
#elif SHORT_KEY
    wr.wr.rdma.rkey = (uint8_t)peer.rkey;
#elif SHORT_ADDRESS
    wr.wr.rdma.remote_addr = (uint32_t)peer.addr;
#elif OFFSET
    wr.wr.rdma.remote_addr = 0;
#elif OWN_KEY
    wr.wr.rdma.rkey = mr->rkey;
#endif
    return converse(64);
}
