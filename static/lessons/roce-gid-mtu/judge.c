/* Chores, and what the harness demands of a connection. */
#include "connect.h"

bool has_swapped;

void swap_cards(const void *own, void *peer, size_t size)
{
    pair_tell(&end, own, size);
    pair_hear(&end, peer, size);
    has_swapped = true;
}

bool is_ipv4(union ibv_gid gid)
{
    static const uint8_t prefix[12] = {[10] = 0xff, [11] = 0xff};

    return memcmp(gid.raw, prefix, sizeof prefix) == 0;
}

static struct ibv_qp_attr query_qp(int mask)
{
    struct ibv_qp_attr attr;
    struct ibv_qp_init_attr init;

    ibv_query_qp(end.qp, &attr, mask, &init);
    return attr;
}

/* The lab has no routers, so this reads the QP's choice back. */
void require_routable_gid(void)
{
    int index = query_qp(IBV_QP_AV).ah_attr.grh.sgid_index;
    struct ibv_gid_entry entry;

    ibv_query_gid_ex(end.context, 1, index, &entry, 0);
    lab_require(entry.gid_type == IBV_GID_TYPE_ROCE_V2,
        "the QP sends from GID %d, which is RoCE v1: its packets have "
        "no IP header, so no router would forward them", index);
    lab_require(is_ipv4(entry.gid),
        "the QP sends from GID %d, which is a link-local address: no "
        "router would forward its packets", index);
}

void require_largest_packets(void)
{
    int used = query_qp(IBV_QP_PATH_MTU).path_mtu;
    int best = end.own.mtu < end.peer.mtu ? end.own.mtu : end.peer.mtu;

    lab_require(used >= best,
        "the message arrives, but `path_mtu` is %d bytes where both "
        "ports take %d", 128 << used, 128 << best);
}
