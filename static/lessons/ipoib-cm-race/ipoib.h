/* Linux has 128 slots in a ring and 16 pieces in a buffer. Two of
 * each are enough to race. A list still has room for all 16, which
 * is IPOIB_CM_RX_SG. */
#define RING_SIZE 2
#define RX_PIECES 2
#include <lab/ipoib.h>

/* What the kernel calls. */
void set_up(void);
int fill_ring(struct rx_ring *ring); /* 0, or the peer is rejected */
void handle_packet(struct rx_ring *ring, int id);

/* struct rx_ring: one for each connection. Read-only.
 *   qp               the connection's queue pair
 *   slot[id].skb     the buffer in a slot
 *   slot[id].mapping the addresses of that buffer's pieces
 *   priv             512 zeroed bytes that are yours, and are
 *                    freed with the connection
 *
 * struct ib_recv_wr: next, wr_id, sg_list, num_sge
 * struct ib_sge:     addr, length, lkey
 *
 * alloc_rx_skb(ring, id)  puts a new buffer in a slot
 * netif_receive_skb(skb)  gives a buffer to IP, which frees it
 * init_rx_sge(list)       sets a list's lengths and keys
 * ib_post_recv(qp, wr, bad_wr)
 *                         copies the id, and then the addresses;
 *                         once it returns, wr may be used again
 *
 * From the rest of the kernel:
 *   DEFINE_SPINLOCK, spin_lock, spin_lock_bh, spin_lock_irqsave,
 *   spin_trylock, DEFINE_MUTEX, mutex_lock, and their unlocks
 *   local_bh_disable, local_bh_enable
 *   smp_processor_id, NR_CPUS, in_serving_softirq, xchg, cmpxchg
 *   kmalloc, kzalloc, kfree, GFP_KERNEL, GFP_ATOMIC
 *   msleep, udelay, printk, BUG_ON
 *
 * cm-worker may sleep. napi is a softirq, and may not. It can
 * interrupt a thread on its own CPU, and then runs to its end.
 */
