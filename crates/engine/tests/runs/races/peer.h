/* Joins an end on each of two hosts, with a TCP connection beside it. Only the client has an argument. */
#include "rig.h"
#include <netinet/in.h>
#include <sys/socket.h>

static int is_client, line;

struct card {
    uint32_t lid, qpn, rkey;
    char *buf;
};

static void dial(int argc)
{
    struct sockaddr_in server = {.sin_family = AF_INET, .sin_port = htons(7471)};
    server.sin_addr.s_addr = inet_addr("192.0.2.1");
    is_client = argc > 1;
    line = socket(AF_INET, SOCK_STREAM, 0);
    if (is_client) {
        MUST(connect(line, (struct sockaddr *)&server, sizeof server) == 0);
    } else {
        MUST(bind(line, (struct sockaddr *)&server, sizeof server) == 0 && listen(line, 1) == 0);
        MUST((line = accept(line, NULL, NULL)) >= 0);
    }
    rig_open();
}

/* Returns once the other host has come here too. */
static void meet(void)
{
    char byte = 0;
    MUST(write(line, &byte, 1) == 1 && read(line, &byte, 1) == 1);
}

/* Posts a receive before the end is connected. */
static void expect(struct end *e, int offset)
{
    climb(e->qp, good_attr(0), IBV_QPS_INIT);
    MUST(recv_at(e, 1, offset, 32) == 0);
}

static struct card connect_end(struct end *e, struct ibv_qp_attr attr)
{
    struct card mine = {rig.port.lid, e->qp->qp_num, e->mr->rkey, e->buf}, theirs;
    MUST(write(line, &mine, sizeof mine) == sizeof mine && read(line, &theirs, sizeof theirs) == sizeof theirs);
    attr.dest_qp_num = theirs.qpn;
    attr.ah_attr.dlid = theirs.lid;
    climb(e->qp, attr, IBV_QPS_RTS);
    meet();
    return theirs;
}

static void complete(struct end *e)
{
    struct ibv_wc wc;
    while (ibv_poll_cq(e->cq, 1, &wc) == 0) {}
    MUST(wc.status == IBV_WC_SUCCESS);
}
