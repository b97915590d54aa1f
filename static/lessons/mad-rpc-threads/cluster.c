/* Asks each of the eight adapters behind the switch for its name, against the clock. */
#include "judge.h"

#define NAME {NODE_DESCRIPTION, PEER}

const struct question questions[MOST_QUESTIONS] = {NAME, NAME, NAME, NAME, NAME, NAME, NAME, NAME};
long microseconds;

int main(void)
{
    struct port port;

    dead_peers = lab_input("dead_peers");
    port_open(&port);
    start_clock();
    lab_begin();
    discover(&port, 8);
    microseconds = microseconds_passed();
    require_reported(8);
    lab_done();
    return 0;
}
