/* The server changes two words with no call between, and the client may READ one old and one new. */
#include "end.h"

int main(void)
{
    OPEN();
    pair_connect(&end);
    lab_begin();
    if (lab_host() == 0) {
        words[0] = 1, words[1] = 1;
    } else {
        pair_post_rdma(&end, IBV_WR_RDMA_READ, 1, words, 16, 0);
        pair_complete(&end);
        lab_require(words[0] == words[1], "the READ is torn");
    }
    pair_close(&end);
    lab_done();
}
