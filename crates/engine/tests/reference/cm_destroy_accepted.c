/* The server's id is destroyed after accepting, before the client has read the reply. */
#include "rig_stages.h"
#include <fcntl.h>

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("accepted", ACCEPTED);
    arrived(cch);
    drop(sid);
    usleep(500000); /* let the reject arrive */
    see("client", cch, PATIENCE_MS);
    show_state(&client);
    puts("-- the library swallows the REJECTED that follows, so a blocking read would hang");
    struct rdma_cm_event *ev;
    arrived(cch);
    MUST(fcntl(cch->fd, F_SETFL, O_NONBLOCK) == 0);
    TRY(rdma_get_cm_event(cch, &ev));
    return 0;
}
