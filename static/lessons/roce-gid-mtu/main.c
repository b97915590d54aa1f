/* Both hosts connect, and the client sends one message. */
#include "connect.h"

enum { CLIENT, SERVER };
enum { MOST_BYTES = 5000 };

struct pair end;
static char buffer[MOST_BYTES], message[MOST_BYTES];
static bool is_server;
static int bytes;

static void run_client(void)
{
    pair_post_send(&end, 1, buffer, bytes);
    struct ibv_wc wc = pair_wait(&end);
    lab_require(wc.status == IBV_WC_SUCCESS,
        "the SEND of %d bytes fails with status %d, \"%s\"",
        bytes, wc.status, ibv_wc_status_str(wc.status));
    pair_meet(&end);
}

static void run_server(void)
{
    pair_meet(&end); /* waits until the SEND has completed */
    struct ibv_wc wc = pair_complete(&end);
    lab_require(memcmp(buffer, message, bytes) == 0,
        "the server gets other bytes than the client sent");
    printf("received %u bytes\n", wc.byte_len);
#ifdef LARGEST_PACKETS
    require_largest_packets();
#endif
    lab_done();
}

int main(void)
{
    bytes = lab_input("bytes");
    is_server = lab_host() == SERVER;
    memset(message, 'x', bytes);
    pair_open(&end, .peer = is_server ? CLIENT : SERVER,
              .memory = buffer, .size = sizeof buffer, .depth = 1);
    if (is_server)
        pair_post_recv(&end, 1, buffer, sizeof buffer);
    else
        memcpy(buffer, message, bytes);
    end.attr.sq_psn = 0;
    end.attr.retry_cnt = 2;
    pair_meet(&end);
    lab_begin();

    int error = connect_qp(end.context, end.qp);
    if (error)
        lab_fail("cannot connect: %s", strerror(error));
    pair_move(&end, IBV_QPS_RTS);
#ifdef ROUTED
    require_routable_gid();
#endif
    pair_meet(&end);
    if (is_server)
        run_server();
    else
        run_client();
    pair_close(&end);
    return 0;
}
