#include "ipoib.h"

/* Each connection keeps one of these in its private bytes. */
struct pair {
    struct ib_recv_wr wr;
    struct ib_sge sge[IPOIB_CM_RX_SG];
};

/* Hands the buffer in one slot to the adapter. */
static int post_receive(struct rx_ring *ring, int id)
{
    struct pair *own = ring->priv;

    own->wr.wr_id = id | IPOIB_OP_CM | IPOIB_OP_RECV;
    own->sge[0].addr = ring->slot[id].mapping[0];
    own->sge[1].addr = ring->slot[id].mapping[1];
    return ib_post_recv(ring->qp, &own->wr, NULL);
}

/* On cm-worker: a peer is connecting, so fill its ring. */
int fill_ring(struct rx_ring *ring)
{
    struct pair *own = ring->priv;
    init_rx_sge(own->sge);
    own->wr.sg_list = own->sge;
    own->wr.num_sge = RX_PIECES;

    int err = 0;
    for (int id = 0; id < RING_SIZE && !err; id++) {
        alloc_rx_skb(ring, id);
        err = post_receive(ring, id);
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
}
