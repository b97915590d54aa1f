/* Two clients each add 1 to the server's word, by a READ and a WRITE or else atomically. */
#include "end.h"

static struct pair second;

static void add_one(void)
{
#ifdef ATOMIC
    struct ibv_sge old = {(uintptr_t)words, 8, end.mr->lkey};
    struct ibv_send_wr wr = {.sg_list = &old, .num_sge = 1, .opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
                             .send_flags = IBV_SEND_SIGNALED, .wr.atomic = {end.peer.addr, 1, 0, end.peer.rkey}}, *bad;
    ibv_post_send(end.qp, &wr, &bad);
#else
    pair_post_rdma(&end, IBV_WR_RDMA_READ, 1, words, 8, 0);
    pair_complete(&end);
    words[0]++;
    pair_post_rdma(&end, IBV_WR_RDMA_WRITE, 2, words, 8, 0);
#endif
    pair_complete(&end);
}

int main(void)
{
    OPEN();
    pair_connect(&end);
    if (lab_host() != 0) {
        lab_begin();
        add_one();
        pair_close(&end);
        return 0;
    }
    pair_open(&second, .peer = 2, .beside = &end);
    pair_connect(&second);
    lab_begin();
    pair_close(&second);
    pair_close(&end);
    lab_require(words[0] == 2, "the counter is %d", (int)words[0]);
    lab_done();
}
