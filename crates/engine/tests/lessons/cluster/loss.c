/* One message, over a QP of the type TYPE. */
#include "end.h"

int main(void)
{
    OPEN(.type = TYPE);
    pair_post_recv(&end, 1, words, sizeof words);
    pair_connect(&end);
    lab_begin();
    if (lab_host() == 1)
        pair_post_send(&end, 2, words, 8);
    pair_complete(&end);
    pair_close(&end);
    lab_done();
}
