/* rdma_disconnect before the connection is established. */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    begin("the client, with its request unanswered", REQUESTED);
    TRY(rdma_disconnect(cid));
    show_state(&client);
    see("server", sch, QUIET_MS);
    TRY(rdma_accept(sid, &usual));
    see("client", cch, 1000);
    see("server", sch, 1000);
    begin("the server, instead of answering", REQUESTED);
    TRY(rdma_disconnect(sid));
    show_state(&server);
    see("client", cch, QUIET_MS);
    begin("the server, after accepting", ACCEPTED);
    TRY(rdma_disconnect(sid));
    show_state(&server);
    see("client", cch, 1000);
    see("server", sch, 1000);
    return 0;
}
