/* A flood of status 5. */
#include "pair.h"

int main(int argc, char **argv)
{
    prepare(argc, argv);
    connect_qp();
    meet();
    if (is_server)
        return meet(), 0;
    for (int i = 0; i < 6; i++)
        post_recv(64);
    wr.opcode = IBV_WR_RDMA_WRITE;
#if BAD_KEY
    sge.lkey = 0;
#endif
    post_send();
    int status = next_status();
    /* A QP that the program itself takes to ERR flushes too, and that is no mistake. */
    attr.qp_state = IBV_QPS_ERR;
    ibv_modify_qp(qp, &attr, IBV_QP_STATE);
    for (int i = 0; i < 6; i++)
        MUST(next_status() == IBV_WC_WR_FLUSH_ERR);
    meet();
#if TAKEN_FOR_AN_ERROR
    status = wc.status;
#endif
    return status;
}
