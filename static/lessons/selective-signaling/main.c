/* The client writes a batch, and then tells the server over TCP. */
#include "batch.h"

enum { CLIENT, SERVER };

struct pair end;
int records[MOST_RECORDS];
static int count;

static void run_client(void)
{
    if (count > 0)
        write_batch(end.qp, end.cq, count);
    lab_require(completions <= count / 2 + 1,
        "%d records cost %d completions, and the budget is %d",
        count, completions, count / 2 + 1);
    pair_meet(&end);
}

static void run_server(void)
{
    char token;

    pair_hear(&end, &token, 1);
    int found = records_in_log();
    lab_require(found >= count,
        "`write_batch` has returned, but the log has %d of %d records",
        found, count);
    printf("the log has %d records\n", found);
    pair_tell(&end, &token, 1);
    lab_done();
}

int main(void)
{
    count = lab_input("count");
    bool is_server = lab_host() == SERVER;
    size_t size = sizeof records;

#ifdef LOG_RECORDS
    if (is_server)
        size = LOG_RECORDS * sizeof(int);
#endif
    for (int i = 0; i < count && !is_server; i++)
        records[i] = i + 1;
    pair_open(&end, .peer = is_server ? CLIENT : SERVER,
              .memory = records, .size = size, .depth = DEPTH);
    pair_connect(&end);
    lab_begin();
    if (is_server)
        run_server();
    else
        run_client();
    pair_close(&end);
    return 0;
}
