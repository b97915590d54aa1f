/* admin runs your manager, and then sends the server one message. */
#include "smp.h"

static struct pair end;

int main(void)
{
    pair_dial(&end, !lab_host()); /* over Ethernet */
    if (lab_host() == SERVER_HOST) {
#ifndef ONLY_DISCOVER
        connect_qps(&end);
#endif
        pair_close(&end);
        return 0;
    }
    open_smp_port();
#ifdef SHOW_SMPS
    lab_begin();
#endif
#ifdef ONLY_DISCOVER
    discover();
#else
    assign_lids();
    fill_tables();
    activate();
    connect_qps(&end);
#ifndef SHOW_SMPS
    lab_begin();
#endif
    greet_server(&end);
#endif
    close_smp_port();
    pair_close(&end);
    lab_done();
}
