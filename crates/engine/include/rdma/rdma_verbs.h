/* librdmacm's short forms of the verbs, which use the PD, QP and CQs of an id. */
#ifndef RDMA_VERBS_H
#define RDMA_VERBS_H

#include <assert.h>
#include <errno.h>
#include <rdma/rdma_cma.h>

/* Turns a verb's result into the -1 and errno of this library. */
static inline int rdma_seterrno(int __result)
{
    if (!__result)
        return 0;
    errno = __result;
    return -1;
}

static inline int rdma_create_srq(struct rdma_cm_id *__id, struct ibv_pd *__pd, struct ibv_srq_init_attr *__attr)
{
    if (!(__id->srq = ibv_create_srq(__pd ? __pd : __id->pd, __attr)))
        return -1;
    __id->pd = __id->srq->pd;
    return 0;
}

static inline void rdma_destroy_srq(struct rdma_cm_id *__id)
{
    ibv_destroy_srq(__id->srq);
    __id->srq = NULL;
    __rdma_drop_cqs(__id);
}

static inline struct ibv_mr *rdma_reg_msgs(struct rdma_cm_id *__id, void *__bytes, size_t __count)
{
    return ibv_reg_mr(__id->pd, __bytes, __count, IBV_ACCESS_LOCAL_WRITE);
}

static inline struct ibv_mr *rdma_reg_read(struct rdma_cm_id *__id, void *__bytes, size_t __count)
{
    return ibv_reg_mr(__id->pd, __bytes, __count, IBV_ACCESS_REMOTE_READ | IBV_ACCESS_LOCAL_WRITE);
}

static inline struct ibv_mr *rdma_reg_write(struct rdma_cm_id *__id, void *__bytes, size_t __count)
{
    return ibv_reg_mr(__id->pd, __bytes, __count, IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_LOCAL_WRITE);
}

static inline int rdma_dereg_mr(struct ibv_mr *__mr)
{
    return rdma_seterrno(ibv_dereg_mr(__mr));
}

static inline int rdma_post_recvv(struct rdma_cm_id *__id, void *__tag, struct ibv_sge *__list, int __entries)
{
    struct ibv_recv_wr __wr = {(uintptr_t)__tag, NULL, __list, __entries}, *__refused;

    return rdma_seterrno(__id->srq ? ibv_post_srq_recv(__id->srq, &__wr, &__refused)
                                   : ibv_post_recv(__id->qp, &__wr, &__refused));
}

static inline int __rdma_post(struct rdma_cm_id *__id, enum ibv_wr_opcode __opcode, void *__tag,
                              struct ibv_sge *__list, int __entries, int __flags, uint64_t __remote, uint32_t __rkey)
{
    struct ibv_send_wr __wr = {(uintptr_t)__tag, NULL, __list, __entries, __opcode, __flags, .wr.rdma = {__remote, __rkey}};
    struct ibv_send_wr *__refused;

    return rdma_seterrno(ibv_post_send(__id->qp, &__wr, &__refused));
}

static inline int rdma_post_sendv(struct rdma_cm_id *__id, void *__tag, struct ibv_sge *__list, int __entries,
                                  int __flags)
{
    return __rdma_post(__id, IBV_WR_SEND, __tag, __list, __entries, __flags, 0, 0);
}

static inline int rdma_post_readv(struct rdma_cm_id *__id, void *__tag, struct ibv_sge *__list, int __entries,
                                  int __flags, uint64_t __remote, uint32_t __rkey)
{
    return __rdma_post(__id, IBV_WR_RDMA_READ, __tag, __list, __entries, __flags, __remote, __rkey);
}

static inline int rdma_post_writev(struct rdma_cm_id *__id, void *__tag, struct ibv_sge *__list, int __entries,
                                   int __flags, uint64_t __remote, uint32_t __rkey)
{
    return __rdma_post(__id, IBV_WR_RDMA_WRITE, __tag, __list, __entries, __flags, __remote, __rkey);
}

/* An inline send needs no region. */
#define __RDMA_ONE_ENTRY (&(struct ibv_sge){(uintptr_t)__bytes, __count, __mr ? __mr->lkey : 0})

static inline int rdma_post_recv(struct rdma_cm_id *__id, void *__tag, void *__bytes, size_t __count,
                                 struct ibv_mr *__mr)
{
    /* The real library checks only this call, and stops the program. */
    assert((char *)__bytes >= (char *)__mr->addr && (char *)__bytes + __count <= (char *)__mr->addr + __mr->length &&
           "the buffer given to rdma_post_recv lies within its region");
    return rdma_post_recvv(__id, __tag, __RDMA_ONE_ENTRY, 1);
}

static inline int rdma_post_send(struct rdma_cm_id *__id, void *__tag, void *__bytes, size_t __count,
                                 struct ibv_mr *__mr, int __flags)
{
    return rdma_post_sendv(__id, __tag, __RDMA_ONE_ENTRY, 1, __flags);
}

static inline int rdma_post_read(struct rdma_cm_id *__id, void *__tag, void *__bytes, size_t __count,
                                 struct ibv_mr *__mr, int __flags, uint64_t __remote, uint32_t __rkey)
{
    return rdma_post_readv(__id, __tag, __RDMA_ONE_ENTRY, 1, __flags, __remote, __rkey);
}

static inline int rdma_post_write(struct rdma_cm_id *__id, void *__tag, void *__bytes, size_t __count,
                                  struct ibv_mr *__mr, int __flags, uint64_t __remote, uint32_t __rkey)
{
    return rdma_post_writev(__id, __tag, __RDMA_ONE_ENTRY, 1, __flags, __remote, __rkey);
}

static inline int rdma_post_ud_send(struct rdma_cm_id *__id, void *__tag, void *__bytes, size_t __count,
                                    struct ibv_mr *__mr, int __flags, struct ibv_ah *__ah, uint32_t __qpn)
{
    struct ibv_send_wr __wr = {(uintptr_t)__tag, NULL, __RDMA_ONE_ENTRY, 1, IBV_WR_SEND, __flags,
                               .wr.ud = {__ah, __qpn, RDMA_UDP_QKEY}};
    struct ibv_send_wr *__refused;

    return rdma_seterrno(ibv_post_send(__id->qp, &__wr, &__refused));
}

/* Looks again after arming, since a completion that came in between raises no event. */
static inline int __rdma_await(struct ibv_cq *__cq, struct ibv_comp_channel *__channel, struct ibv_wc *__wc)
{
    for (int __is_armed = 0;; __is_armed = !__is_armed) {
        int __found = ibv_poll_cq(__cq, 1, __wc);
        struct ibv_cq *__woken;
        void *__owner;

        if (__found)
            return __found;
        if (__is_armed ? ibv_get_cq_event(__channel, &__woken, &__owner) : rdma_seterrno(ibv_req_notify_cq(__cq, 0)))
            return -1;
        if (__is_armed)
            ibv_ack_cq_events(__woken, 1);
    }
}

static inline int rdma_get_send_comp(struct rdma_cm_id *__id, struct ibv_wc *__wc)
{
    return __rdma_await(__id->send_cq, __id->send_cq_channel, __wc);
}

static inline int rdma_get_recv_comp(struct rdma_cm_id *__id, struct ibv_wc *__wc)
{
    return __rdma_await(__id->recv_cq, __id->recv_cq_channel, __wc);
}

#endif
