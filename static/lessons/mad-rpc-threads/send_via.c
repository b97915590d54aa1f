/* The program has a request of its own on the port while discovery runs. */
#include "judge.h"

const struct question questions[MOST_QUESTIONS] = {{NODE_INFO, SWITCH}, {SWITCH_INFO, SWITCH}};

int main(void)
{
    struct port port;
    struct packet request, reply;

    port_open(&port);
    build_request(&request, 1);
    start_clock();
    lab_begin();
    mad_send_via(&port, &request);
    discover(&port, 1);
    report(1, mad_receive_via(&port, &reply) == 0 ? &reply : NULL);
    require_reported(2);
    lab_done();
    return 0;
}
