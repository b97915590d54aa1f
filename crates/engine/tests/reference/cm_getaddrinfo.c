/* What rdma_getaddrinfo returns for numeric addresses. */
#include "rig_stages.h"
#include <netdb.h>

#define SERVICE 7960

static void end_point(const char *name, struct sockaddr *sa, int len)
{
    printf("  %s %s, length %d, port %d\n", name, text(sa), len, sa ? ntohs(((struct sockaddr_in *)sa)->sin_port) : 0);
}

static void ask(const char *title, const char *node, const char *service, struct rdma_addrinfo *hints)
{
    struct rdma_addrinfo *r;
    int rc = rdma_getaddrinfo(node, service, hints, &r);
    printf("%s: %s\n", title, rc == EAI_NONAME ? "EAI_NONAME" : rc == EAI_SERVICE ? "EAI_SERVICE" : sys_result(rc));
    if (rc)
        return;
    printf("  flags 0x%x, family %d, qp_type %d, port_space 0x%x, route %zu, connect %zu, names %d, next %d\n", r->ai_flags,
           r->ai_family, r->ai_qp_type, r->ai_port_space, r->ai_route_len, r->ai_connect_len,
           r->ai_src_canonname || r->ai_dst_canonname, r->ai_next != NULL);
    end_point("src", r->ai_src_addr, r->ai_src_len);
    end_point("dst", r->ai_dst_addr, r->ai_dst_len);
    rdma_freeaddrinfo(r);
}

#define HINTS(...) (&(struct rdma_addrinfo){__VA_ARGS__})

int main(int argc, char **argv)
{
    ip = local_ip(argc, argv);
    struct sockaddr_in from = address(ip, 0);
    ask("active", ip, "7471", HINTS(.ai_port_space = RDMA_PS_TCP));
    ask("no hints", ip, "7471", NULL);
    ask("zeroed hints", ip, "7471", HINTS(0));
    ask("no service", ip, NULL, HINTS(.ai_port_space = RDMA_PS_TCP));
    ask("a source in the hints", ip, "7471",
        HINTS(.ai_port_space = RDMA_PS_TCP, .ai_src_addr = (struct sockaddr *)&from, .ai_src_len = sizeof from));
    ask("RDMA_PS_UDP", ip, "7471", HINTS(.ai_port_space = RDMA_PS_UDP));
    ask("passive", ip, "7471", HINTS(.ai_flags = RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP));
    ask("passive, no node", NULL, "7471", HINTS(.ai_flags = RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP));
    ask("active, no node", NULL, "7471", HINTS(.ai_flags = RAI_FAMILY, .ai_family = AF_INET, .ai_port_space = RDMA_PS_TCP));
    ask("bad service", ip, "no-such-service", HINTS(.ai_port_space = RDMA_PS_TCP));
    ask("a name with RAI_NUMERICHOST", "nobody.invalid", "7471", HINTS(.ai_flags = RAI_NUMERICHOST, .ai_port_space = RDMA_PS_TCP));
    ask("nothing at all", NULL, NULL, NULL);
    return 0;
}
