/* Directed-route SMPs, sent with libibumad. */
#include <infiniband/umad.h>
#include "smp.h"

enum { DIRECTED_CLASS = 0x81, GET = 1, SET = 2 };
enum { NODE_DESCRIPTION = 0x10, NODE_INFO = 0x11, SWITCH_INFO = 0x12,
       PORT_INFO = 0x15, FORWARDING_TABLE = 0x19 };

/* Offsets in an SMP, and then in its attributes. */
enum { STATUS = 4, HOP_COUNT = 7, TID_LOW = 12, ATTRIBUTE = 17,
       MODIFIER = 23, END_LIDS = 32, DATA = 64, INITIAL_PATH = 128 };
enum { NODE_TYPE = 2, PORT_COUNT = 3, TABLE_TOP = 7, LID = 17,
       PORT_STATE = 32, PHYSICAL_STATE = 33 };

/* One SMP holds 64 entries of a table, and these use only one. */
enum { LAST_LID = 63, MOST_HOPS = 63 };

static int umad_port, agent;
static uint32_t requests;

void open_smp_port(void)
{
    umad_port = umad_open_port(NULL, 0);
    agent = umad_register(umad_port, DIRECTED_CLASS, 1, 0, NULL);
}

void close_smp_port(void)
{
    umad_close_port(umad_port);
}

static void put_route(uint8_t *mad, const char *route)
{
    const char *rest = route + 1;

    lab_require(route[0] == '0',
        "the route \"%s\" does not start with 0, for this node", route);
    while (*rest) {
        char *end;
        long port = strtol(rest + 1, &end, 10);
        lab_require(*rest == ',' && port > 0 && port < 255 &&
                    mad[HOP_COUNT] < MOST_HOPS,
            "\"%s\" is not a route such as \"0,1,3\"", route);
        mad[INITIAL_PATH + ++mad[HOP_COUNT]] = port;
        rest = end;
    }
}

/* The reply replaces `data`. False if the node refuses. */
static bool smp(int method, const char *route, int attribute,
                int modifier, uint8_t data[64])
{
    uint64_t umad[40] = {0};
    uint8_t *mad = umad_get_mad(umad);
    int length = 256;

    memcpy(mad, (uint8_t[]){1, DIRECTED_CLASS, 1, method}, 4);
    *(uint32_t *)(mad + TID_LOW) = htonl(++requests);
    mad[ATTRIBUTE] = attribute;
    mad[MODIFIER] = modifier;
    memset(mad + END_LIDS, 0xff, 4); /* any port takes LID 0xffff */
    memcpy(mad + DATA, data, 64);
    put_route(mad, route);
    umad_set_addr(umad, 0xffff, 0, 0, 0);
    lab_require(umad_send(umad_port, agent, umad, 256, 100, 0) == 0,
        "the route \"%s\" cannot leave admin, whose only port is 1",
        route);
    umad_recv(umad_port, umad, &length, -1);
    lab_require(umad_status(umad) == 0,
        "no node answers at the end of the route \"%s\"", route);
    memcpy(data, mad + DATA, 64);
    return mad[STATUS + 1] == 0;
}

/* Reads a port's PortInfo, ready to be changed and sent back. */
static enum ibv_port_state get_port(const char *route, int port,
                                    uint8_t info[64])
{
    smp(GET, route, PORT_INFO, port, info);
    enum ibv_port_state state = info[PORT_STATE] & 15;
    info[PORT_STATE] = info[PHYSICAL_STATE] = 0; /* "no change" */
    return state;
}

void look(const char *route)
{
    uint8_t node[64] = {0}, name[64] = {0}, info[64] = {0};
    char links[64] = "";

    smp(GET, route, NODE_INFO, 0, node);
    smp(GET, route, NODE_DESCRIPTION, 0, name);
    for (int port = 1; port <= node[PORT_COUNT]; port++)
        if (get_port(route, port, info) != IBV_PORT_DOWN)
            sprintf(links + strlen(links), " %d", port);
    printf("%s is the %s %s, with links on ports:%s\n", route,
           node[NODE_TYPE] == IBV_NODE_SWITCH ? "switch" : "adapter",
           (char *)name, links);
}

static void require_lid(int lid)
{
    lab_require(lid >= 1 && lid <= LAST_LID,
        "this lesson takes LIDs from 1 to %d, not %d", LAST_LID, lid);
}

/* Port 0 is a switch itself, or the adapter's port on the route. */
void set_lid(const char *route, int lid)
{
    uint8_t info[64] = {0};

    require_lid(lid);
    get_port(route, 0, info);
    info[LID] = lid;
    smp(SET, route, PORT_INFO, 0, info);
}

void forward(const char *route, int lid, int port)
{
    uint8_t table[64] = {0};

    require_lid(lid);
    lab_require(port >= 0 && port <= 255, "there is no port %d", port);
    lab_require(smp(GET, route, FORWARDING_TABLE, 0, table),
        "the node at \"%s\" is an adapter, and has no table", route);
    table[lid] = port;
    smp(SET, route, FORWARDING_TABLE, 0, table);
    /* A switch ignores the entries above its table's top. */
    smp(SET, route, SWITCH_INFO, 0,
        (uint8_t[64]){[TABLE_TOP] = LAST_LID});
}

void set_state(const char *route, enum ibv_port_state state)
{
    uint8_t node[64] = {0}, info[64] = {0};

    smp(GET, route, NODE_INFO, 0, node);
    for (int port = 1; port <= node[PORT_COUNT]; port++) {
        if (get_port(route, port, info) == IBV_PORT_DOWN)
            continue;
        info[PORT_STATE] = state;
        lab_require(smp(SET, route, PORT_INFO, port, info),
            "port %d at \"%s\" refuses that state: a port goes from "
            "INIT to ARMED to ACTIVE, and an adapter's needs a LID",
            port, route);
    }
}
