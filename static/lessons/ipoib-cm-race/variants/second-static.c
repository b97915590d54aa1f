#include "ipoib.h"

/* One pair for the reposts, and one for the fills. */
static struct ib_recv_wr rx_wr, fill_wr;
static struct ib_sge rx_sge[IPOIB_CM_RX_SG], fill_sge[IPOIB_CM_RX_SG];

static void init_request(struct ib_recv_wr *wr, struct ib_sge *sge)
{
    init_rx_sge(sge);
    wr->sg_list = sge;
    wr->num_sge = RX_PIECES;
}

/* Hands the buffer in one slot to the adapter. */
static int post_receive(struct rx_ring *ring, int id,
                        struct ib_recv_wr *wr, struct ib_sge *sge)
{
    wr->wr_id = id | IPOIB_OP_CM | IPOIB_OP_RECV;
    sge[0].addr = ring->slot[id].mapping[0];
    sge[1].addr = ring->slot[id].mapping[1];
    return ib_post_recv(ring->qp, wr, NULL);
}

/* On cm-worker: a peer is connecting, so fill its ring. */
int fill_ring(struct rx_ring *ring)
{
    int err = 0;
    for (int id = 0; id < RING_SIZE && !err; id++) {
        alloc_rx_skb(ring, id);
        err = post_receive(ring, id, &fill_wr, fill_sge);
    }
    return err;
}

/* On napi: a packet is in this slot. Swap buffers, and repost. */
void handle_packet(struct rx_ring *ring, int id)
{
    struct sk_buff *full = ring->slot[id].skb;
    alloc_rx_skb(ring, id);
    netif_receive_skb(full);
    post_receive(ring, id, &rx_wr, rx_sge);
}

/* Once, as the interface comes up. */
void set_up(void)
{
    init_request(&rx_wr, rx_sge);
    init_request(&fill_wr, fill_sge);
}
