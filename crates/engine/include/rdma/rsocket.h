/* rsockets. These compile, and stop the run if they are called. */
#include <errno.h>
#include <infiniband/verbs.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>

#define SOL_RDMA 0x10000
enum {
    RDMA_SQSIZE,
    RDMA_RQSIZE,
    RDMA_INLINE,
    RDMA_IOMAPSIZE,
    RDMA_ROUTE,
};

int rsocket(int, int, int), rlisten(int, int), rshutdown(int, int), rclose(int), rfcntl(int, int, ...);
int rbind(int, const struct sockaddr *, socklen_t), rconnect(int, const struct sockaddr *, socklen_t);
int raccept(int, struct sockaddr *, socklen_t *), rgetpeername(int, struct sockaddr *, socklen_t *);
int rgetsockname(int, struct sockaddr *, socklen_t *), rpoll(struct pollfd *, nfds_t, int);
int rselect(int, fd_set *, fd_set *, fd_set *, struct timeval *);
int rsetsockopt(int, int, int, const void *, socklen_t), rgetsockopt(int, int, int, void *, socklen_t *);
ssize_t rrecv(int, void *, size_t, int), rsend(int, const void *, size_t, int);
ssize_t rread(int, void *, size_t), rwrite(int, const void *, size_t);
ssize_t rrecvfrom(int, void *, size_t, int, struct sockaddr *, socklen_t *);
ssize_t rsendto(int, const void *, size_t, int, const struct sockaddr *, socklen_t);
