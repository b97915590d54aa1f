/* A client makes some requests, one at a time, and disconnects. */
#include "connection.h"

enum { SERVER, CLIENT };

int request_count;

int main(void)
{
    request_count = lab_input("requests");
    struct connection *c = set_up();

    lab_begin();
    if (lab_host() == CLIENT) {
        for (int i = 0; i < request_count; i++)
            ask();
        hang_up();
        return 0;
    }
    for (int i = 0; i < request_count; i++) {
        wait_for_request(c);
        answer(c);
    }
    on_disconnected(next_cm_event());
    shut_down();
    return 0;
}
