/* The client sends two requests. The server answers once it has both. */
#include "server.h"

enum { SERVER, CLIENT };
enum { ANSWER = 9 }; /* its wr_id */

static struct pair end;
int numbers[REQUESTS + 1];

static void run_server(void)
{
    serve(end.channel, end.cq);
    lab_require(handled == REQUESTS,
        "`serve` returns with %d of %d requests handled",
        handled, REQUESTS);
    numbers[REQUESTS] = sum;
    pair_post_send(&end, ANSWER, &numbers[REQUESTS], sizeof(int));
    pair_complete(&end);
}

static void run_client(void)
{
    for (int i = 0; i < REQUESTS; i++)
        pair_post_send(&end, i + 1, &numbers[i], sizeof(int));
    for (int i = 0; i < REQUESTS + 1; i++)
        if (pair_complete(&end).opcode == IBV_WC_SEND)
            puts("a request has been delivered");
    lab_require(numbers[REQUESTS] == 42,
        "the answer is %d, not 42", numbers[REQUESTS]);
    puts("the answer is 42");
    lab_done();
}

int main(void)
{
    bool is_server = lab_host() == SERVER;

    pair_open(&end, .peer = is_server ? CLIENT : SERVER,
              .memory = numbers, .size = sizeof numbers, .depth = 2);
    if (is_server) {
        for (int i = 0; i < REQUESTS; i++)
            pair_post_recv(&end, i + 1, &numbers[i], sizeof(int));
    } else {
        numbers[0] = 40;
        numbers[1] = 2;
        pair_post_recv(&end, ANSWER, &numbers[REQUESTS], sizeof(int));
    }
    pair_connect(&end);
    lab_begin();
    if (is_server)
        run_server();
    else
        run_client();
    close_end(&end);
    return 0;
}
