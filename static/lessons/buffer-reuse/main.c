/* The client sends three jobs, and the server checks them. */
#include "jobs.h"

enum { CLIENT, SERVER };

static struct pair end;
char outbox[SLOTS][SLOT_SIZE], inbox[JOBS][SLOT_SIZE];
bool has_address;

static void run_client(void)
{
    send_jobs(&end);
    memset(outbox, 0, sizeof outbox);
    judge_client();
    pair_meet(&end);
}

static void run_server(void)
{
    uint32_t lengths[JOBS];

    for (int i = 0; i < JOBS; i++)
        lengths[i] = pair_complete(&end).byte_len;
    pair_meet(&end);
    for (int i = 0; i < JOBS; i++)
        judge_job(i + 1, lengths[i]);
    puts("all three jobs are right");
    lab_done();
}

int main(void)
{
    has_address = lab_input("jobs");
    if (lab_host() == CLIENT) {
        pair_open(&end, .peer = SERVER, .depth = SLOTS,
                  .memory = outbox, .size = sizeof outbox,
                  .max_inline = MAX_INLINE);
    } else {
        pair_open(&end, .peer = CLIENT, .depth = JOBS,
                  .memory = inbox, .size = sizeof inbox);
        for (int i = 0; i < JOBS; i++)
            pair_post_recv(&end, i + 1, inbox[i], SLOT_SIZE);
    }
    pair_connect(&end);
    lab_begin();
    if (lab_host() == CLIENT)
        run_client();
    else
        run_server();
    pair_close(&end);
    return 0;
}
