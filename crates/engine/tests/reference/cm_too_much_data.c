/* Private data at and over the limits of accept (196), reject (148) and connect (56). */
#include "rig_stages.h"

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    static char data[255] = "x";
    struct rdma_conn_param p = {.private_data = data, .private_data_len = 196};
    begin("accept with 196", REQUESTED);
    TRY(rdma_accept(sid, &p));
    see("client", cch, PATIENCE_MS);
    begin("accept with 197", REQUESTED);
    p.private_data_len = 197;
    TRY(rdma_accept(sid, &p));
    show_state(&server);
    see("client", cch, 1000);
    TRY(rdma_accept(sid, &usual));
    begin("reject with 149, then 148", REQUESTED);
    TRY(rdma_reject(sid, data, 149));
    see("client", cch, QUIET_MS);
    TRY(rdma_reject(sid, data, 148));
    see("client", cch, 1000);
    show_state(&server);
    begin("connect with 57, then 56 on the same id", ROUTED);
    p.private_data_len = 57;
    TRY(rdma_connect(cid, &p));
    p.private_data_len = 56;
    TRY(rdma_connect(cid, &p));
    see("server", sch, 1000);
    return 0;
}
