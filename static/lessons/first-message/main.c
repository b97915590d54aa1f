/* Both hosts run this. It connects their QPs, and judges the result. */
#include "message.h"

#define GREETING "hello, server"

enum { CLIENT, SERVER };

char buffer[32];
static struct pair end;

static void run_client(void)
{
    strcpy(buffer, GREETING);
    struct ibv_wc wc = greet(&end);
    lab_require(wc.status != IBV_WC_RNR_RETRY_EXC_ERR,
        "the SEND fails with `IBV_WC_RNR_RETRY_EXC_ERR`: it arrived "
        "before the server had posted a receive");
    lab_require(wc.status == IBV_WC_SUCCESS,
        "the SEND fails with \"%s\"", ibv_wc_status_str(wc.status));
    lab_require(wc.wr_id != 0,
        "`greet` returns without the SEND's completion");
}

static void run_server(void)
{
    struct ibv_wc wc = serve(&end);
    lab_require(wc.status == IBV_WC_SUCCESS,
        "the receive fails with \"%s\"", ibv_wc_status_str(wc.status));
    lab_require(wc.opcode == IBV_WC_RECV,
        "`serve` returns without the receive's completion, and its "
        "buffer holds \"%s\"", buffer);
    lab_require(strcmp(buffer, GREETING) == 0,
        "the server gets \"%s\", not \"" GREETING "\"", buffer);
    printf("received \"%s\", %u bytes\n", buffer, wc.byte_len);
    lab_done();
}

int main(void)
{
    pair_dial(&end, lab_host() == CLIENT ? SERVER : CLIENT);
#ifdef FROM_THE_START
    lab_begin();
#endif
    open_end(&end);
    lab_require(end.mr && end.qp, "`open_end` has made no MR or no QP");
    pair_exchange(&end);
    end.attr.rnr_retry = 0; /* a refused SEND is not tried again */
    pair_connect(&end);
#ifndef FROM_THE_START
    lab_begin();
#endif
    if (lab_host() == CLIENT)
        run_client();
    else
        run_server();
    pair_close(&end);
    return 0;
}
