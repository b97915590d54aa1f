/* More READs than the responder allows. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
#if TOO_MANY
    attr.max_dest_rd_atomic = 1;
#elif NONE_SERVED
    attr.max_dest_rd_atomic = 0;
#elif NONE_ASKED
    attr.max_rd_atomic = 0;
#endif
    connect_qp();
    meet();
    wr.opcode = IBV_WR_RDMA_READ;
    for (int i = 0; !is_server && i < 4; i++)
        post_send();
    for (int i = 0; !is_server && i < 4; i++)
        MUST(next_status() == IBV_WC_SUCCESS);
    meet();
}
