/* The kernel refuses to send the first question. */
#include "judge.h"

const struct question questions[MOST_QUESTIONS] = {
    {NODE_INFO, INVALID}, {NODE_DESCRIPTION, SWITCH}, {SWITCH_INFO, SWITCH},
};

int main(void)
{
    struct port port;

    port_open(&port);
    start_clock();
    lab_begin();
    discover(&port, 3);
    require_reported(3);
    lab_done();
    return 0;
}
