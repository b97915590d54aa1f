/* The client has more READs outstanding than the server has agreed to take. */
#include "peer.h"

int main(int argc, char **argv)
{
    dial(argc);
    struct end e = end_new("", IBV_QPT_RC);
    struct ibv_qp_attr attr = good_attr(0);
    attr.max_dest_rd_atomic = 1;
#ifdef FIXED
    attr.max_rd_atomic = 1;
#endif
    struct card peer = connect_end(&e, attr);
    for (int i = 0; is_client && i < 3; i++)
        one_sided(&e, i, IBV_WR_RDMA_READ, sge_at(&e, 8 * i, 8), peer.buf, peer.rkey);
    for (int i = 0; is_client && i < 3; i++)
        complete(&e);
    meet();
}
