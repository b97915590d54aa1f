/* The client sends four jobs to a server that has two buffers. */
#include "jobs.h"

enum { SERVER, CLIENT };
enum { QUICK, BUSY, STUCK };

static struct pair end;
struct memory memory;
int *const jobs = memory.numbers, *const buffers = memory.numbers;
int work_ms;

static void run_server(void)
{
    char token;

    serve(&end);
    lab_require(jobs_done == JOBS,
        "`serve` returns with %d of %d jobs done", jobs_done, JOBS);
    pair_hear(&end, &token, 1); /* waits for the client to finish */
    puts("all the jobs are done");
    lab_done();
}

static void run_client(void)
{
    char token = 0;

    send_jobs(&end);
    tell_finished(&end, &token);
}

int main(void)
{
#ifdef SPEED
    int rnr_retry = 0, speed = SPEED;
#else
    int rnr_retry = lab_input("rnr_retry"), speed = lab_input("server");
#endif
    bool is_server = lab_host() == SERVER;

    work_ms = speed == QUICK ? 0 : speed == BUSY ? 1 : -1;
    pair_open(&end, .peer = is_server ? CLIENT : SERVER,
              .memory = &memory, .size = sizeof memory,
              .max_inline = sizeof(int));
    if (is_server) {
        for (int i = 0; i < BUFFERS; i++)
            pair_post_recv(&end, i, &buffers[i], sizeof(int));
    } else {
        for (int i = 1; i <= JOBS; i++)
            jobs[i] = i;
        allowed = BUFFERS;
    }
    end.attr.rnr_retry = rnr_retry;
    pair_connect(&end);
    lab_begin();
    if (is_server)
        run_server();
    else
        run_client();
    pair_close(&end);
    return 0;
}
