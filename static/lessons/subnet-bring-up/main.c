/* admin runs your manager, and then sends the server one message. */
#include "smp.h"

enum { ADMIN, SERVER };

static struct pair end;

int main(void)
{
    pair_dial(&end, !lab_host()); /* over Ethernet */
    if (lab_host() == SERVER) {
#ifndef ONLY_DISCOVER
        await_greeting(&end);
#endif
        pair_close(&end);
        return 0;
    }
    open_smp_port();
    lab_begin();
#ifdef ONLY_DISCOVER
    discover();
#else
    assign_lids();
    fill_tables();
    activate();
    greet_server(&end);
#endif
    close_smp_port();
    pair_close(&end);
    lab_done();
}
