/* Native InfiniBand addresses, which compile but lead nowhere. */
#include <endian.h>
#include <linux/types.h>
#include <string.h>
#include <sys/socket.h>

struct ib_addr {
    union {
        __u8 sib_addr8[16];
        __be16 sib_addr16[8];
        __be32 sib_addr32[4];
        __be64 sib_addr64[2];
    };
};
#define sib_raw sib_addr8
#define sib_subnet_prefix sib_addr64[0]
#define sib_interface_id sib_addr64[1]

struct sockaddr_ib {
    unsigned short sib_family;
    __be16 sib_pkey;
    __be32 sib_flowinfo;
    struct ib_addr sib_addr;
    __be64 sib_sid;
    __be64 sib_sid_mask;
    __u64 sib_scope_id;
};
