/* The server shares its memory, and the client makes one request. */
#include "shop.h"

enum { SERVER, CLIENT };

struct shop shop = {"tea, cake", "", "100 coins"};
struct ibv_mr *menu_mr, *order_mr;
uint32_t request, offset, length;
enum ibv_wc_status status;

static struct pair end;
static struct offer offer;
static char registered[64], unregistered[64], *buffer;

static void run_client(void)
{
    struct ibv_sge local = {.addr = (uintptr_t)buffer,
        .length = length, .lkey = end.mr->lkey};
    struct ibv_send_wr wr = {.wr_id = 1,
        .sg_list = &local, .num_sge = 1,
        .send_flags = IBV_SEND_SIGNALED}, *bad;

    wr.opcode = request & READS ? IBV_WR_RDMA_READ
                                : IBV_WR_RDMA_WRITE;
    wr.wr.rdma.remote_addr = offer.addr + offset;
    wr.wr.rdma.rkey = request & WITH_MENU_KEY
        ? offer.menu_rkey : offer.order_rkey;
    ibv_post_send(end.qp, &wr, &bad);
    status = pair_wait(&end).status;
    pair_tell(&end, &status, sizeof status);
}

static void run_server(void)
{
    share(end.pd);
    judge_regions();
    offer = (struct offer){(uintptr_t)&shop,
                           menu_mr->rkey, order_mr->rkey};
    pair_tell(&end, &offer, sizeof offer);
    pair_hear(&end, &status, sizeof status);
    judge_request();
    if (order_mr != menu_mr)
        ibv_dereg_mr(order_mr);
    ibv_dereg_mr(menu_mr);
    lab_done();
}

int main(void)
{
    bool is_server = lab_host() == SERVER;

    request = lab_input("request");
    offset = lab_input("field") * FIELD;
    length = lab_input("length");
    buffer = lab_input("buffer") ? unregistered : registered;
    memset(buffer, 'X', sizeof registered);
    pair_open(&end, .peer = is_server ? CLIENT : SERVER,
              .memory = is_server ? NULL : registered,
              .size = sizeof registered,
              .access = IBV_ACCESS_LOCAL_WRITE);
    pair_connect(&end);
    lab_begin();
    if (is_server) {
        run_server();
    } else {
        pair_hear(&end, &offer, sizeof offer);
        run_client();
    }
    pair_close(&end);
    return 0;
}
