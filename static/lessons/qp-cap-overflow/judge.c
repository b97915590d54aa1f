/* What Check demands of every call. */
#include "judge.h"

#define MOST_BYTES (1UL << 28)

struct seen seen;

struct ibv_context *open_mthca0(void)
{
    struct ibv_device **list = ibv_get_device_list(NULL);
    struct ibv_context *device = ibv_open_device(list[0]);
    ibv_free_device_list(list);
    return device;
}

static bool covers(const struct ibv_qp_cap *big,
                   const struct ibv_qp_cap *small)
{
    return big->max_send_wr >= small->max_send_wr &&
           big->max_recv_wr >= small->max_recv_wr &&
           big->max_send_sge >= small->max_send_sge &&
           big->max_recv_sge >= small->max_recv_sge &&
           big->max_inline_data >= small->max_inline_data;
}

/* A grant counts only if the buffer has the room for it. */
static void require_room(const struct mthca_qp *made,
                         const struct ibv_qp_init_attr *got)
{
    const struct ibv_qp_cap *cap = &got->cap;
    uint64_t send_stride = 1UL << (made->sq.wqe_shift & 31);
    uint64_t recv_stride = 1UL << (made->rq.wqe_shift & 31);
    uint64_t header = NEXT_SEG +
        (got->qp_type == IBV_QPT_UD ? UD_SEG : RADDR_SEG);

    lab_require(
        send_stride >= header + INLINE_HDR + cap->max_inline_data &&
        send_stride >= header + DATA_SEG * cap->max_send_sge,
        "send WQEs lie %lu bytes apart, too close for the %u inline "
        "bytes and %u SGEs that were granted",
        send_stride, cap->max_inline_data, cap->max_send_sge);
    lab_require(
        recv_stride >= NEXT_SEG + DATA_SEG * cap->max_recv_sge,
        "receive WQEs lie %lu bytes apart, too close for the %u SGEs "
        "that were granted", recv_stride, cap->max_recv_sge);
    lab_require(
        made->send_wqe_offset >= (int64_t)(recv_stride * cap->max_recv_wr),
        "the send queue starts inside the receive queue");

    /* The adapter will use the last byte of the last WQE. */
    uint64_t end = made->send_wqe_offset + send_stride * cap->max_send_wr;
    if (end > 0)
        (void)((volatile char *)made->buf)[end - 1];
}

#define REQUIRE_GRANTED(field)                            \
    lab_require(got->cap.field >= asked.field,            \
        "the call succeeded with less than was asked: `"  \
        #field "` is %u, not %u", got->cap.field, asked.field)

void judge(struct ibv_qp *made, const struct ibv_qp_init_attr *got)
{
    static const struct ibv_qp_cap device = {
        DEVICE_MAX_WR, DEVICE_MAX_WR,
        DEVICE_MAX_SGE, DEVICE_MAX_SGE, DEVICE_MAX_INLINE,
    };

    seen.made = made;
    seen.within_limits = covers(&device, &asked);
    seen.granted = made && covers(&got->cap, &asked);
    seen.largest_allocation = lab_largest_allocation();

    lab_require(seen.largest_allocation <= MOST_BYTES,
        "the provider tried to allocate %lu bytes, and no request "
        "may cost more than 2^28", seen.largest_allocation);
    if (!made) {
        lab_require(!seen.within_limits,
            "the request is within the device's limits, "
            "but it was refused");
        return;
    }
    REQUIRE_GRANTED(max_send_wr);
    REQUIRE_GRANTED(max_recv_wr);
    REQUIRE_GRANTED(max_send_sge);
    REQUIRE_GRANTED(max_recv_sge);
    REQUIRE_GRANTED(max_inline_data);
    lab_require(seen.within_limits,
        "the request is beyond the device's limits, "
        "but it was accepted");
    require_room(seen.provider_qp, got);
}

void tidy_up(struct ibv_qp *made, struct ibv_cq *cq, struct ibv_pd *pd)
{
    struct ibv_context *device = pd->context;

    if (made) {
        ibv_destroy_qp(made);
        free(seen.provider_qp->buf);
        free(seen.provider_qp);
    }
    lab_require(ibv_destroy_cq(cq) == 0,
        "the kernel made a QP that the application never got");
    ibv_dealloc_pd(pd);
    ibv_close_device(device);
    lab_done();
}
