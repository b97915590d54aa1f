/* Two questions for the switch. */
#include "judge.h"

const struct question questions[MOST_QUESTIONS] = {{NODE_INFO, SWITCH}, {NODE_DESCRIPTION, SWITCH}};

int main(void)
{
    struct port port;

    port_open(&port);
    start_clock();
    lab_begin();
    discover(&port, 2);
    require_reported(2);
    lab_done();
    return 0;
}
