#include <errno.h>
#include <stdlib.h>
#include <lab/driver.h>

/* The segments of a work queue entry (WQE), in bytes.
 * Like sizeof, these are unsigned long. */
#define NEXT_SEG   16UL /* links to the next WQE */
#define DATA_SEG   16UL /* one scatter/gather entry */
#define INLINE_HDR  4UL /* precedes inline data */
#define RADDR_SEG  16UL /* a remote address and key */
#define BIND_SEG   32UL /* the largest extra of RC and UC */
#define UD_SEG     48UL /* a datagram's destination */

#define PAGE_SIZE 4096

/* What the adapter can do. */
#define DEVICE_MAX_WR     65535
#define DEVICE_MAX_SGE    59
#define DEVICE_MAX_INLINE 940 /* 59 data segments, less a header */

/* Rounds up to a multiple of a power of two. */
static inline unsigned long align(unsigned long n, unsigned long to)
{
    return (n + to - 1) & ~(to - 1);
}

struct mthca_wq {
    int max_gs;    /* data segments in one WQE */
    int size;      /* bytes in one WQE */
    int wqe_shift; /* WQEs lie 1 << wqe_shift bytes apart */
};

struct mthca_qp {
    struct mthca_wq sq, rq;
    void *buf;           /* the receive queue, then the send queue */
    int send_wqe_offset; /* where the send queue starts */
    int buf_size;
    struct ibv_qp *ibv_qp;
};

/* The provider's entry point. NULL refuses the request. */
struct mthca_qp *mthca_create_qp(struct ibv_pd *pd,
                                 struct ibv_qp_init_attr *attr);

/* Asks the kernel for the QP. 0 on success. */
int ibv_cmd_create_qp(struct ibv_pd *pd, struct mthca_qp *qp,
                      const struct ibv_qp_init_attr *attr);
