/* The client ships a night's records. The server stores them. */
#include "ship.h"

enum { SERVER, CLIENT };

int main(void)
{
    set_up(lab_input("night"));
    lab_begin();
    if (lab_host() == SERVER) {
        serve();
        lab_done();
    } else {
        ship(end.qp, end.cq);
        say_goodbye();
    }
    pair_close(&end);
    return 0;
}
