/* A query for one PathRecord, sent with libibumad. */
#include <infiniband/verbs.h>
#include <string.h>
#include "path.h"

enum { SA_CLASS = 3, SA_VERSION = 2, GET = 1, PATH_RECORD = 0x35 };
enum { BY_DLID = 1 << 4, BY_SLID = 1 << 5 };

/* Offsets in the MAD. */
enum { STATUS = 4, ATTRIBUTE = 17, COMPONENTS = 55, RECORD = 56,
       DLID = RECORD + 40, SLID = RECORD + 42,
       MTU = RECORD + 54, RATE = RECORD + 55 };

#define QP1_QKEY 0x80010000

static const int gbit_per_second[64] = {
    [IBV_RATE_10_GBPS] = 10, [IBV_RATE_40_GBPS] = 40,
    [IBV_RATE_100_GBPS] = 100};

struct path ask_sa(int source_lid, int destination_lid)
{
    int port = umad_open_port(NULL, 0), length = 256;
    int agent = umad_register(port, SA_CLASS, SA_VERSION, 0, NULL);
    uint64_t umad[40] = {0};
    uint8_t *mad = umad_get_mad(umad);
    umad_port_t own;

    umad_get_port(NULL, 0, &own);
    umad_set_addr(umad, own.sm_lid, 1, 0, QP1_QKEY);
    umad_release_port(&own);
    memcpy(mad, (uint8_t[]){1, SA_CLASS, SA_VERSION, GET}, 4);
    mad[ATTRIBUTE] = PATH_RECORD;
    mad[COMPONENTS] = BY_DLID | BY_SLID;
    *(uint16_t *)(mad + SLID) = htons(source_lid);
    *(uint16_t *)(mad + DLID) = htons(destination_lid);
    umad_send(port, agent, umad, 256, 100, 0);
    umad_recv(port, umad, &length, -1);
    umad_close_port(port);
    lab_require(!umad_status(umad) && !mad[STATUS] && !mad[STATUS + 1],
        "the SA knows no path from LID %d to LID %d",
        source_lid, destination_lid);

    /* The top two bits of each limit only say "exactly". */
    return (struct path){
        .source_lid = ntohs(*(uint16_t *)(mad + SLID)),
        .destination_lid = ntohs(*(uint16_t *)(mad + DLID)),
        .mtu_bytes = 128 << (mad[MTU] & 63),
        .gbit_per_second = gbit_per_second[mad[RATE] & 63]};
}
