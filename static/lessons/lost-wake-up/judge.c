/* What the harness demands of `serve`. */
#include "server.h"

/* A loop that sleeps makes only a few for each request. */
#define MOST_EMPTY_POLLS 10

int handled, sum;
static int empty_polls, events_owed;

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

int count_event(int error)
{
    events_owed += !error;
    return error;
}

unsigned count_acks(unsigned count)
{
    events_owed -= count;
    return count;
}

/* The run ends with the client, so it would not show that wait. */
void close_end(struct pair *p)
{
    if (events_owed > 0)
        lab_fail("`serve` has not acknowledged every event that it took, "
                 "so `ibv_destroy_cq` would wait for ever");
    pair_close(p);
}
