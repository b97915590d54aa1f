/* One question, so only one thread has work. */
#include "judge.h"

const struct question questions[MOST_QUESTIONS] = {{NODE_INFO, SWITCH}};

int main(void)
{
    struct port port;

    port_open(&port);
    start_clock();
    lab_begin();
    discover(&port, 1);
    require_reported(1);
    lab_done();
    return 0;
}
