/*
 * For lessons that write the receive path of IPoIB's connected mode in C.
 * Define RING_SIZE and RX_PIECES first, to have other sizes than Linux has.
 */
#include <lab/kernel.h>

#define IPOIB_OP_RECV (1ul << 31)
#define IPOIB_OP_CM (1ul << 30)
#define IPOIB_CM_RX_SG 16
#define IPOIB_CM_HEAD_SIZE 4084
#define PAGE_SIZE 4096
#define RING_PRIV_SIZE 512

#ifndef RING_SIZE
#define RING_SIZE 128
#endif
#ifndef RX_PIECES
#define RX_PIECES IPOIB_CM_RX_SG
#endif

struct ib_qp;
struct ib_srq;
struct sk_buff;

struct ib_sge {
    u64 addr;
    u32 length;
    u32 lkey;
};

struct ib_recv_wr {
    struct ib_recv_wr *next;
    u64 wr_id;
    struct ib_sge *sg_list;
    int num_sge;
};

struct rx_slot {
    struct sk_buff *const skb;
    const u64 mapping[RX_PIECES];
};

/* Only alloc_rx_skb changes it. */
struct rx_ring {
    struct ib_qp *const qp;
    struct ib_srq *const srq;
    void *const priv;
    const struct rx_slot slot[RING_SIZE];
};

struct lab_ipoib {
    void (*set_up)(void);
    int (*fill)(struct rx_ring *ring);
    void (*receive)(struct rx_ring *ring, int id);
    u32 workers;
    u32 napi_cpu;
    bool has_srq;
    bool audits_posts;
};

#define lab_ipoib_up(driver) __lab_ipoib_up(driver, RING_SIZE, RX_PIECES, __cm_worker, __napi)
