/* Nobody answers question 1. The others must not wait for it. */
#include "judge.h"

const struct question questions[MOST_QUESTIONS] = {
    {NODE_INFO, SWITCH}, {NODE_INFO, UNPLUGGED}, {NODE_DESCRIPTION, SWITCH},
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
