/* Two discoveries of one question each, one after the other. Nobody answers the first. */
#include "judge.h"

const struct question questions[MOST_QUESTIONS] = {{NODE_INFO, UNPLUGGED}, {NODE_INFO, SWITCH}};
int earlier;
long waited_ms;

int main(void)
{
    struct port port;

    port_open(&port);
    start_clock();
    lab_begin();
    discover(&port, 1);
    waited_ms = microseconds_passed() / 1000;
    earlier = 1;
    discover(&port, 1);
    require_reported(2);
    lab_done();
    return 0;
}
