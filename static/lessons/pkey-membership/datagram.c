/* The server, the client's chores, and what Check demands: the lookup
 * gives an entry of the partition if there is one and fails if not,
 * and the datagram arrives if any entry could have carried it. */
#include <poll.h>
#include "hosts.h"

/* Waits a second on its best entry, or on entry 0 if it has none. */
static int serve(void)
{
    int own = best_entry(seen.server, seen.sought);
    int peer = best_entry(seen.client, seen.sought);
    struct ibv_port_attr port;
    struct ibv_wc wc;

    create_qp(IBV_QPT_UD, own < 0 ? 0 : own);
    post_receive(end.qp, end.mr);
    poll(NULL, 0, 1000);
    seen.delivered = ibv_poll_cq(end.cq, 1, &wc) == 1;
    ibv_query_port(end.verbs, 1, &port);
    seen.lost = port.bad_pkey_cntr > 0;

    if (own >= 0 && peer >= 0) {
        uint16_t best = entry_of(seen.client, peer);
        lab_require(seen.delivered || !IS_FULL(best | seen.key),
            "the datagram never arrived, though the client's entry %d, "
            "0x%04x, reaches this server", peer, best);
    }
    return finish(seen.delivered ? "the datagram has arrived"
                                 : "nothing has arrived");
}

int main(void)
{
    int host = take_part();

    if (host != seen.client && host != seen.server)
        return 0;
    seen.sought = lab_input("sought");
    struct ibv_device **list = ibv_get_device_list(NULL);
    end.verbs = ibv_open_device(list[0]);
    ibv_free_device_list(list);
    if (host == seen.client)
        lab_begin();

    int status = host == seen.server
        ? serve() : run_sender(end.verbs, seen.sought);
    ibv_close_device(end.verbs);
    return status;
}

/* 0x0000 and 0x8000 name no partition, so any answer will do. */
void judge_choice(void)
{
    lab_require(!PARTITION(seen.sought) ||
                PARTITION(seen.key) == PARTITION(seen.sought),
        "the lookup is asked for 0x%04x, and gives entry %u, 0x%04x, "
        "which is not of that partition",
        seen.sought, seen.index, seen.key);
}

int not_found(void)
{
    int best = best_entry(seen.client, seen.sought);

    seen.not_found = true;
    if (best >= 0)
        lab_require(false,
            "the lookup finds nothing for 0x%04x, though entry %d, "
            "0x%04x, is of that partition",
            seen.sought, best, entry_of(seen.client, best));
    return finish("this port is not in that partition");
}

/* The manager has LID 1, and the other hosts follow it. Each host's
 * QP numbers start 0x100 above those of the host before it. */
void address_hello(void)
{
    hello.wr.ud.ah = ibv_create_ah(end.pd, &(struct ibv_ah_attr){
        .dlid = 1 + seen.server, .port_num = 1});
    hello.wr.ud.remote_qpn =
        end.qp->qp_num + 0x100 * (seen.server - seen.client);
    hello.wr.ud.remote_qkey = QKEY;
}

/* Only the server can tell what came of it, so this waits for ever. */
int judge_send(enum ibv_wc_status status)
{
    printf("the send's status is: %s\n", ibv_wc_status_str(status));
    return await_completion();
}
