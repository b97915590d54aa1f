#include <sys/socket.h>
#define IF_NAMESIZE 16
#define IFNAMSIZ IF_NAMESIZE
#define IFF_UP 1
#define IFF_BROADCAST 2
#define IFF_LOOPBACK 8
#define IFF_RUNNING 0x40
#define IFF_MULTICAST 0x1000
struct ifreq {
    char ifr_name[IFNAMSIZ];
    union { struct sockaddr ifr_addr, ifr_netmask, ifr_hwaddr; short ifr_flags; int ifr_ifindex, ifr_mtu; long __room[3]; };
};
unsigned if_nametoindex(const char *);
char *if_indextoname(unsigned, char *);
