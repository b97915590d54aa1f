/* The records, the server, and what the harness demands of `ship`. */
#include "ship.h"

enum { USUAL = 8, ROOM = 16, LONG = 24 }; /* bytes */
enum { RESTART, GOODBYE };
enum { MOST_RESTARTS = 4 };

struct pair end;
char objection[160];
static int night, restarts, stored;
static int records[RECORDS + 1][LONG / sizeof(int)];
static bool is_stored[RECORDS + 1], is_aside[RECORDS + 1];

static bool is_long(int n)
{
    return night == 0 ? n == 4
         : night == 2 ? n == 30 || n == 31 || n == RECORDS
         : false;
}

static void post_receives(void)
{
    for (int n = 1; n <= RECORDS; n++)
        pair_post_recv(&end, n, records[n], ROOM);
}

void set_up(int which_night)
{
    night = which_night;
    pair_open(&end, .peer = !lab_host(), .memory = records,
              .size = sizeof records, .depth = RECORDS, .cqe = 128);
    if (lab_host() == 0)
        post_receives();
    else
        for (int n = 1; n <= RECORDS; n++)
            records[n][0] = n;
    pair_connect(&end);
}

void post_records(struct ibv_qp *qp, int first)
{
    struct ibv_sge sge[RECORDS + 1];
    struct ibv_send_wr wr[RECORDS + 1], *bad;

    lab_require(first >= 1 && first <= RECORDS,
        "there is no record %d to post", first);
    for (int n = first; n <= RECORDS; n++) {
        sge[n] = (struct ibv_sge){(uintptr_t)records[n],
            is_long(n) ? LONG : USUAL, end.mr->lkey};
        wr[n] = (struct ibv_send_wr){
            .wr_id = n, .next = n < RECORDS ? &wr[n + 1] : NULL,
            .sg_list = &sge[n], .num_sge = 1,
            .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED};
    }
    int error = ibv_post_send(qp, &wr[first], &bad);
    lab_require(!error, "`ibv_post_send` fails: %s", strerror(error));
}

bool note_failure(const struct ibv_wc *failure)
{
    int n = failure->wr_id;
    const char *why = ibv_wc_status_str(failure->status);

    printf("giving up on record %d: %s\n", n, why);
    if (!is_long(n))
        snprintf(objection, sizeof objection,
            "the client gives up on record %d (\"%s\"), "
            "but nothing is wrong with that record", n, why);
    else if (is_aside[n])
        snprintf(objection, sizeof objection,
            "record %d has been sent again, and has failed again", n);
    else
        return is_aside[n] = true;
    return false;
}

static void renew_psns(void)
{
    end.attr.sq_psn += 1000;
    end.attr.rq_psn += 1000;
}

void connect_again(void)
{
    renew_psns();
    pair_move(&end, IBV_QPS_INIT);
    pair_move(&end, IBV_QPS_RTR);
    pair_move(&end, IBV_QPS_RTS);
}

void restart_server(void)
{
    char word = RESTART;

    lab_require(++restarts <= MOST_RESTARTS,
        "the server has been restarted %d times in one night",
        restarts);
    pair_tell(&end, &word, 1);
    pair_hear(&end, &word, 1);
}

void say_goodbye(void)
{
    char word = GOODBYE;

    pair_tell(&end, &word, 1);
    pair_tell(&end, is_aside, sizeof is_aside);
}

static void store_arrivals(void)
{
    struct ibv_wc wc[RECORDS];
    int count = ibv_poll_cq(end.cq, RECORDS, wc);
    int copy[RECORDS + 1][LONG / sizeof(int)];

    memcpy(copy, records, sizeof copy);
    for (int i = 0; i < count && !wc[i].status; i++) {
        int n = copy[wc[i].wr_id][0];

        lab_require(!is_stored[n], "the server gets record %d twice", n);
        is_stored[n] = true;
        stored++;
    }
}

void serve(void)
{
    char word;

    for (;;) {
        pair_hear(&end, &word, 1);
        store_arrivals();
        if (word == GOODBYE)
            break;
        pair_move(&end, IBV_QPS_RESET);
        connect_again();
        post_receives();
        pair_tell(&end, &word, 1);
    }
    pair_hear(&end, is_aside, sizeof is_aside);
    for (int n = 1; n <= RECORDS; n++)
        lab_require(is_stored[n] || is_aside[n],
            "the server has %d of %d records: record %d is neither "
            "stored nor set aside", stored, RECORDS, n);
    printf("%d of %d records are stored\n", stored, RECORDS);
}
