/* The jobs, and what the harness demands of `send_jobs`. */
#include "jobs.h"

static const char *const texts[2][JOBS] = {
    {"#1 bolts", "#2 nails", "#3 hooks"},
    {"#1 bolts, to the north gate, bay 4",
     "#2 nails, to the south gate, bay 7",
     "#3 hooks, to the river gate, bay 9"},
};

static int posted, polled;
static bool has_overlapped, has_waited_alone;

int write_job(char *place, int n)
{
    lab_require(n >= 1 && n <= JOBS, "there is no job %d", n);
    strcpy(place, texts[has_address][n - 1]);
    return has_address ? 35 : 9;
}

int count_post(int error, const struct ibv_send_wr *wr)
{
    if (error)
        lab_fail("`ibv_post_send` refuses a SEND: %s", strerror(error));
    for (; wr; wr = wr->next)
        posted++;
    if (posted - polled > 1)
        has_overlapped = true;
    return 0;
}

int count_poll(int found, const struct ibv_wc *wc)
{
    for (int i = 0; i < found; i++)
        if (wc[i].status != IBV_WC_SUCCESS)
            lab_fail("request %d fails with \"%s\"", (int)wc[i].wr_id,
                     ibv_wc_status_str(wc[i].status));
    if (!found && polled < posted && posted < JOBS && !has_overlapped)
        has_waited_alone = true;
    polled += found;
    return found;
}

void judge_client(void)
{
    lab_require(posted == JOBS,
        "the client posts %d SENDs for %d jobs", posted, JOBS);
    lab_require(has_overlapped || !has_waited_alone,
        "the client never has two jobs in flight, so each one "
        "costs a whole round trip");
}

void judge_job(int n, uint32_t length)
{
    const char *wanted = texts[has_address][n - 1], *got = inbox[n - 1];

    lab_require(memcmp(got, wanted, has_address ? 35 : 9) == 0,
        "the server's message %d is \"%.*s\", not \"%s\"",
        n, (int)length, got, wanted);
}
