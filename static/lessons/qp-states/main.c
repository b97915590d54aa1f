/* Both hosts connect their QP. One says "ping", the other "pong". */
#include "connect.h"

enum { CLIENT, SERVER };

int main(void)
{
    bool is_client = lab_host() == CLIENT;

    open_end();
    strcpy(text[0], is_client ? "ping" : "pong");
    lab_begin();
    connect_qp(end.qp, end.own.lid, end.own.psn);
    if (is_client) {
        send_text();
        await(IBV_WC_SEND);
        await(IBV_WC_RECV);
        lab_require(strcmp(text[1], "pong") == 0,
            "the client gets \"%s\", not \"pong\"", text[1]);
        lab_done();
    } else {
        await(IBV_WC_RECV);
        send_text();
        await(IBV_WC_SEND);
    }
    pair_close(&end);
    return 0;
}
