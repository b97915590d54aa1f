/* libibumad: sending and receiving management datagrams. The functions that the lab runs are declared after this
 * text; those declared in it and not defined are not modelled. */
#ifndef _UMAD_H
#define _UMAD_H

#include <arpa/inet.h>
#include <endian.h>
#include <linux/types.h>
#include <stdint.h>
#include <stdlib.h>

#define UMAD_ANY_PORT 0
#define UMAD_CA_NAME_LEN 20
#define UMAD_CA_MAX_PORTS 10
#define UMAD_CA_MAX_AGENTS 32
#define UMAD_MAX_DEVICES 32
#define UMAD_MAX_PORTS 64

union umad_gid {
    uint8_t raw[16];
    __be16 raw_be16[8];
    struct {
        __be64 subnet_prefix, interface_id;
    } global;
} __attribute__((packed, aligned(4)));

/* Where a MAD goes to, or came from. */
typedef struct ib_mad_addr {
    __be32 qpn, qkey;
    __be16 lid;
    uint8_t sl, path_bits;
    uint8_t grh_present, gid_index, hop_limit, traffic_class;
    union {
        uint8_t gid[16];
        union umad_gid ib_gid;
    };
    __be32 flow_label;
    uint16_t pkey_index;
    uint8_t reserved[6];
} ib_mad_addr_t;

/* What comes before the MAD in every buffer. */
typedef struct ib_user_mad {
    uint32_t agent_id;
    uint32_t status; /* 0, or ETIMEDOUT in the notice for an unanswered request */
    uint32_t timeout_ms, retries, length;
    ib_mad_addr_t addr;
    uint8_t data[];
} ib_user_mad_t;

typedef struct umad_port {
    char ca_name[UMAD_CA_NAME_LEN];
    int portnum;
    unsigned base_lid, lmc, sm_lid, sm_sl, state, phys_state, rate;
    __be32 capmask;
    __be64 gid_prefix, port_guid;
    unsigned pkeys_size;
    uint16_t *pkeys;
    char link_layer[UMAD_CA_NAME_LEN];
} umad_port_t;

typedef struct umad_ca {
    char ca_name[UMAD_CA_NAME_LEN];
    unsigned node_type;
    int numports;
    char fw_ver[20], ca_type[40], hw_ver[20];
    __be64 node_guid, system_guid;
    umad_port_t *ports[UMAD_CA_MAX_PORTS];
} umad_ca_t;

enum { UMAD_USER_RMPP = 1 };

struct umad_reg_attr {
    uint8_t mgmt_class, mgmt_class_version;
    uint32_t flags;
    uint64_t method_mask[2];
    uint32_t oui;
    uint8_t rmpp_version;
};

static inline int umad_init(void) { return 0; }
static inline int umad_done(void) { return 0; }
static inline int umad_get_fd(int portid) { return portid; }
static inline size_t umad_size(void) { return sizeof(ib_user_mad_t); }
static inline void *umad_alloc(int num, size_t size) { return calloc(num, size); }
static inline void umad_free(void *umad) { free(umad); }
static inline void *umad_get_mad(void *umad) { return ((ib_user_mad_t *)umad)->data; }
static inline int umad_status(void *umad) { return ((ib_user_mad_t *)umad)->status; }
static inline ib_mad_addr_t *umad_get_mad_addr(void *umad) { return &((ib_user_mad_t *)umad)->addr; }
static inline int umad_get_pkey(void *umad) { return umad_get_mad_addr(umad)->pkey_index; }

static inline int umad_set_pkey(void *umad, int pkey_index)
{
    umad_get_mad_addr(umad)->pkey_index = pkey_index;
    return 0;
}

static inline int umad_set_addr_net(void *umad, __be16 dlid, __be32 dqp, int sl, __be32 qkey)
{
    ib_mad_addr_t *to = umad_get_mad_addr(umad);
    to->lid = dlid, to->qpn = dqp, to->sl = sl, to->qkey = qkey;
    return 0;
}

static inline int umad_set_addr(void *umad, int dlid, int dqp, int sl, int qkey)
{
    return umad_set_addr_net(umad, htons(dlid), htonl(dqp), sl, htonl(qkey));
}

static inline int umad_release_port(umad_port_t *port)
{
    free(port->pkeys);
    port->pkeys = NULL;
    port->pkeys_size = 0;
    return 0;
}

int umad_get_ca(const char *ca_name, umad_ca_t *ca);
int umad_release_ca(umad_ca_t *ca);
int umad_get_ca_portguids(const char *ca_name, __be64 *portguids, int max);
int umad_get_issm_path(const char *ca_name, int portnum, char path[], int max);
int umad_set_grh(void *umad, void *mad_addr);
int umad_set_grh_net(void *umad, void *mad_addr);
int umad_register_oui(int portid, int mgmt_class, uint8_t rmpp_version, uint8_t oui[3], long *method_mask);
int umad_register2(int port_fd, struct umad_reg_attr *attr, uint32_t *agent_id);
int umad_debug(int level);
void umad_addr_dump(ib_mad_addr_t *addr);
void umad_dump(void *umad);

#endif
