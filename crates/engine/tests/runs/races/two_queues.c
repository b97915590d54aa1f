/* The data goes by one QP and the news of it by another, and nothing orders the two. */
#include "peer.h"

int main(int argc, char **argv)
{
    dial(argc);
    struct end data = end_new("", IBV_QPT_RC), news = end_new("", IBV_QPT_RC);
    expect(&news, 0);
    struct card peer = connect_end(&data, good_attr(0));
    connect_end(&news, good_attr(0));
    if (is_client) {
        data.buf[0] = 1;
        one_sided(&data, 1, IBV_WR_RDMA_WRITE, sge_at(&data, 0, 8), peer.buf, peer.rkey);
#ifdef FIXED
        complete(&data);
#endif
        send_at(&news, 2, 0, 8);
    }
    complete(&news);
    MUST(data.buf[0] == 1);
    meet();
}
