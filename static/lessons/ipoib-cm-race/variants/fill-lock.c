#include "ipoib.h"

/* One work request and one address list serve the interface. */
static struct ib_recv_wr rx_wr;
static struct ib_sge rx_sge[IPOIB_CM_RX_SG];
static DEFINE_SPINLOCK(rx_lock);

/* Hands the buffer in one slot to the adapter. */
static int post_receive(struct rx_ring *ring, int id)
{
    rx_wr.wr_id = id | IPOIB_OP_CM | IPOIB_OP_RECV;
    rx_sge[0].addr = ring->slot[id].mapping[0];
    rx_sge[1].addr = ring->slot[id].mapping[1];
    return ib_post_recv(ring->qp, &rx_wr, NULL);
}

/* On cm-worker: a peer is connecting, so fill its ring. */
int fill_ring(struct rx_ring *ring)
{
    int err = 0;
    for (int id = 0; id < RING_SIZE && !err; id++) {
        alloc_rx_skb(ring, id);
        spin_lock_bh(&rx_lock);
        err = post_receive(ring, id);
        spin_unlock_bh(&rx_lock);
    }
    return err;
}

/* On napi: a packet is in this slot. Swap buffers, and repost. */
void handle_packet(struct rx_ring *ring, int id)
{
    struct sk_buff *full = ring->slot[id].skb;
    alloc_rx_skb(ring, id);
    netif_receive_skb(full);
    post_receive(ring, id);
}

/* Once, as the interface comes up. */
void set_up(void)
{
    init_rx_sge(rx_sge);
    rx_wr.sg_list = rx_sge;
    rx_wr.num_sge = RX_PIECES;
}
