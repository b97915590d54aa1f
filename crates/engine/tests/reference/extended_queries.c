/* ibv_query_gid_table, ibv_query_gid_ex and ibv_query_device_ex. */
#include "rig.h"

static void say(const char *what, int rc) { printf("%s: %s\n", what, err_name(rc)); }

static void gid_table_case(void)
{
    puts("-- ibv_query_gid_table and ibv_query_gid_ex");
    static struct ibv_gid_entry table[256];
    struct ibv_gid_entry one;
    int roce = rig.port.link_layer == IBV_LINK_LAYER_ETHERNET, found = 0;
    ssize_t n = ibv_query_gid_table(rig.ctx, table, COUNT(table), 0);
    for (int i = 0; i < n; i++)
        found += table[i].port_num == PORT && table[i].gid_index == rig.gid_index && !memcmp(&table[i].gid, &rig.gid, 16);
    printf("our GID is listed: %d\n", found);
    say("query_gid_ex", ibv_query_gid_ex(rig.ctx, PORT, rig.gid_index, &one, 0));
    printf("type suits the link: %d, has a netdev exactly on RoCE: %d\n", (one.gid_type != IBV_GID_TYPE_IB) == roce, !!one.ndev_ifindex == roce);
    say("query_gid_ex past the table", ibv_query_gid_ex(rig.ctx, PORT, rig.port.gid_tbl_len, &one, 0));
    say("query_gid_ex with flags", ibv_query_gid_ex(rig.ctx, PORT, rig.gid_index, &one, 1));
    say("table with no room, negated", -ibv_query_gid_table(rig.ctx, table, 0, 0));
    say("table with flags, negated", -ibv_query_gid_table(rig.ctx, table, COUNT(table), 1));
}

static void device_ex_case(void)
{
    puts("-- ibv_query_device_ex");
    struct ibv_device_attr_ex ex;
    struct ibv_query_device_ex_input input = {.comp_mask = 1};
    say("no input", ibv_query_device_ex(rig.ctx, NULL, &ex));
    printf("agrees with ibv_query_device: %d\n", ex.orig_attr.node_guid == rig.dev.node_guid && ex.orig_attr.max_qp == rig.dev.max_qp);
    printf("phys_port_cnt_ex agrees: %d\n", ex.phys_port_cnt_ex == rig.dev.phys_port_cnt);
    say("unknown comp_mask", ibv_query_device_ex(rig.ctx, &input, &ex));
}

int main(void)
{
    rig_open();
    gid_table_case();
    device_ex_case();
    return 0;
}
