/* librdmacm. The calls here are those that only combine others. */
#ifndef RDMA_CMA_H
#define RDMA_CMA_H

#include <rdma/bits/cma.h>

static inline struct sockaddr *rdma_get_local_addr(struct rdma_cm_id *__id)
{
    return &__id->route.addr.src_addr;
}

static inline struct sockaddr *rdma_get_peer_addr(struct rdma_cm_id *__id)
{
    return &__id->route.addr.dst_addr;
}

/* Both address families keep the port in the same place. */
static inline __be16 rdma_get_src_port(struct rdma_cm_id *__id)
{
    return __id->route.addr.src_sin.sin_port;
}

static inline __be16 rdma_get_dst_port(struct rdma_cm_id *__id)
{
    return __id->route.addr.dst_sin.sin_port;
}

static inline void __rdma_drop_cq(struct ibv_comp_channel **__channel, struct ibv_cq **__cq)
{
    if (*__cq)
        ibv_destroy_cq(*__cq);
    if (*__channel)
        ibv_destroy_comp_channel(*__channel);
    *__cq = NULL;
    *__channel = NULL;
}

static inline void __rdma_drop_cqs(struct rdma_cm_id *__id)
{
    int __cause = errno;

    __rdma_drop_cq(&__id->recv_cq_channel, &__id->recv_cq);
    __rdma_drop_cq(&__id->send_cq_channel, &__id->send_cq);
    errno = __cause;
}

/* Gives a queue that was handed no CQ one of the id's own, with a channel to wait on. */
static inline int __rdma_default_cq(struct rdma_cm_id *__id, struct ibv_cq **__given, uint32_t *__depth,
                                    struct ibv_comp_channel **__channel, struct ibv_cq **__cq)
{
    if (*__given || !*__depth)
        return 1;
    if (!*__cq && (*__channel = ibv_create_comp_channel(__id->verbs)))
        *__cq = ibv_create_cq(__id->verbs, *__depth, __id, *__channel, 0);
    return (*__given = *__cq) != NULL;
}

static inline int rdma_create_qp(struct rdma_cm_id *__id, struct ibv_pd *__pd, struct ibv_qp_init_attr *__attr)
{
    if (__rdma_create_qp(__id, __pd, __attr))
        return -1;
    if (!__attr->srq)
        __attr->srq = __id->srq;
    if (__rdma_default_cq(__id, &__attr->recv_cq, &__attr->cap.max_recv_wr, &__id->recv_cq_channel, &__id->recv_cq) &&
        __rdma_default_cq(__id, &__attr->send_cq, &__attr->cap.max_send_wr, &__id->send_cq_channel, &__id->send_cq))
        __id->qp = ibv_create_qp(__pd ? __pd : __id->pd, __attr);
    if (!__id->qp) {
        __rdma_drop_cqs(__id);
        return -1;
    }

    struct ibv_qp_attr __init = {.qp_state = IBV_QPS_INIT};
    int __mask;

    __id->pd = __id->qp->pd;
    return rdma_init_qp_attr(__id, &__init, &__mask) || ibv_modify_qp(__id->qp, &__init, __mask) ? -1 : 0;
}

static inline void rdma_destroy_qp(struct rdma_cm_id *__id)
{
    ibv_destroy_qp(__id->qp);
    __id->qp = NULL;
    __rdma_drop_cqs(__id);
}

static inline void rdma_destroy_ep(struct rdma_cm_id *__id)
{
    if (__id->qp)
        rdma_destroy_qp(__id);
    if (__id->srq)
        ibv_destroy_srq(__id->srq);
    rdma_destroy_id(__id);
}

static inline int __rdma_give_up(struct rdma_cm_id *__id)
{
    int __cause = errno;

    rdma_destroy_ep(__id);
    errno = __cause;
    return -1;
}

static inline int rdma_create_ep(struct rdma_cm_id **__made, struct rdma_addrinfo *__where, struct ibv_pd *__pd,
                                 struct ibv_qp_init_attr *__attr)
{
    struct rdma_cm_id *__id;

    if (rdma_create_id(NULL, &__id, NULL, __where->ai_port_space))
        return -1;
    if (__where->ai_flags & RAI_PASSIVE) {
        struct __rdma_id *__listener = (struct __rdma_id *)__id;

        if (rdma_bind_addr(__id, __where->ai_src_addr))
            return __rdma_give_up(__id);
        if (__pd)
            __id->pd = __pd;
        if (__attr) {
            __listener->recipe = *__attr;
            __listener->recipe.qp_type = __where->ai_qp_type;
            __listener->has_recipe = 1;
        }
    } else {
        if (__attr)
            __attr->qp_type = __where->ai_qp_type;
        if (rdma_resolve_addr(__id, __where->ai_src_addr, __where->ai_dst_addr, 2000) ||
            rdma_resolve_route(__id, 2000) || (__attr && rdma_create_qp(__id, __pd, __attr)))
            return __rdma_give_up(__id);
    }
    *__made = __id;
    return 0;
}

static inline int rdma_get_request(struct rdma_cm_id *__id, struct rdma_cm_id **__request)
{
    struct __rdma_id *__listener = (struct __rdma_id *)__id;

    if (__rdma_get_request(__id, __request))
        return -1;
    if (!__listener->has_recipe)
        return 0;

    struct ibv_qp_init_attr __attr = __listener->recipe;

    return rdma_create_qp(*__request, __id->pd, &__attr) ? __rdma_give_up(*__request) : 0;
}

#endif
