/* ibv_post_send returns ENOMEM. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    meet();
    struct ibv_sge pieces[2] = { sge, sge };
    wr.opcode = IBV_WR_RDMA_WRITE;
    struct ibv_send_wr second = wr;
    second.wr_id = 7;
    second.sg_list = pieces;
#if UNSIGNALED
    wr.send_flags = 0;
#elif MANY_SGES
    second.num_sge = 2;
    wr.next = &second;
#elif LONG_INLINE
    sge.length = 512;
    wr.send_flags |= IBV_SEND_INLINE;
#endif
    for (int i = 0; !is_server && i < 20; i++) {
        post_send();
        usleep(10);
#if !UNSIGNALED && !UNPOLLED
        MUST(next_status() == IBV_WC_SUCCESS);
#endif
    }
    meet();
}
