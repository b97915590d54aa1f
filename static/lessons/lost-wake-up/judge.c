/* What the harness demands of `serve`. */
#include "server.h"

/* A loop that sleeps makes only a few for each request. */
#define MOST_EMPTY_POLLS 10

int handled, sum;
static int empty_polls;

bool handle(const struct ibv_wc *wc)
{
    lab_require(wc->wr_id == handled + 1 && handled < REQUESTS,
        "`handle` is given completion %d, after %d of %d requests",
        (int)wc->wr_id, handled, REQUESTS);
    sum += numbers[handled++];
    return handled < REQUESTS;
}

int count_poll(int found)
{
    empty_polls = found ? 0 : empty_polls + 1;
    if (empty_polls > MOST_EMPTY_POLLS)
        lab_fail("the server has polled an empty CQ %d times in a row: "
                 "it burns a core, where it should sleep", empty_polls);
    return found;
}
