/* The constants, sizes and layouts that the headers promise are glibc's. */
#define _GNU_SOURCE
#include <alloca.h>
#include <arpa/inet.h>
#include <assert.h>
#include <byteswap.h>
#include <ctype.h>
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <features.h>
#include <float.h>
#include <getopt.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <linux/types.h>
#include <malloc.h>
#include <math.h>
#include <memory.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/ipc.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/poll.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>
#include "show.h"

#define AT(type, member) INT(offsetof(type, member))

int main(void)
{
	/* endian.h */
	INT(LITTLE_ENDIAN); INT(BIG_ENDIAN); INT(BYTE_ORDER);
	/* errno.h */
	INT(EPERM); INT(ENOENT); INT(ESRCH); INT(EINTR); INT(EIO); INT(ENXIO); INT(E2BIG); INT(ENOEXEC);
	INT(EBADF); INT(ECHILD); INT(EAGAIN); INT(ENOMEM); INT(EACCES); INT(EFAULT); INT(ENOTBLK);
	INT(EBUSY); INT(EEXIST); INT(EXDEV); INT(ENODEV); INT(ENOTDIR); INT(EISDIR); INT(EINVAL);
	INT(ENFILE); INT(EMFILE); INT(ENOTTY); INT(ETXTBSY); INT(EFBIG); INT(ENOSPC); INT(ESPIPE);
	INT(EROFS); INT(EMLINK); INT(EPIPE); INT(EDOM); INT(ERANGE); INT(EDEADLK); INT(ENAMETOOLONG);
	INT(ENOLCK); INT(ENOSYS); INT(ENOTEMPTY); INT(ELOOP); INT(ENOMSG); INT(EIDRM); INT(ECHRNG);
	INT(EL2NSYNC); INT(EL3HLT); INT(EL3RST); INT(ELNRNG); INT(EUNATCH); INT(ENOCSI); INT(EL2HLT);
	INT(EBADE); INT(EBADR); INT(EXFULL); INT(ENOANO); INT(EBADRQC); INT(EBADSLT); INT(EBFONT);
	INT(ENOSTR); INT(ENODATA); INT(ETIME); INT(ENOSR); INT(ENONET); INT(ENOPKG); INT(EREMOTE);
	INT(ENOLINK); INT(EADV); INT(ESRMNT); INT(ECOMM); INT(EPROTO); INT(EMULTIHOP); INT(EDOTDOT);
	INT(EBADMSG); INT(EOVERFLOW); INT(ENOTUNIQ); INT(EBADFD); INT(EREMCHG); INT(ELIBACC); INT(ELIBBAD);
	INT(ELIBSCN); INT(ELIBMAX); INT(ELIBEXEC); INT(EILSEQ); INT(ERESTART); INT(ESTRPIPE); INT(EUSERS);
	INT(ENOTSOCK); INT(EDESTADDRREQ); INT(EMSGSIZE); INT(EPROTOTYPE); INT(ENOPROTOOPT);
	INT(EPROTONOSUPPORT); INT(ESOCKTNOSUPPORT); INT(EOPNOTSUPP); INT(EPFNOSUPPORT); INT(EAFNOSUPPORT);
	INT(EADDRINUSE); INT(EADDRNOTAVAIL); INT(ENETDOWN); INT(ENETUNREACH); INT(ENETRESET);
	INT(ECONNABORTED); INT(ECONNRESET); INT(ENOBUFS); INT(EISCONN); INT(ENOTCONN); INT(ESHUTDOWN);
	INT(ETOOMANYREFS); INT(ETIMEDOUT); INT(ECONNREFUSED); INT(EHOSTDOWN); INT(EHOSTUNREACH);
	INT(EALREADY); INT(EINPROGRESS); INT(ESTALE); INT(EUCLEAN); INT(ENOTNAM); INT(ENAVAIL);
	INT(EISNAM); INT(EREMOTEIO); INT(EDQUOT); INT(ENOMEDIUM); INT(EMEDIUMTYPE); INT(ECANCELED);
	INT(ENOKEY); INT(EKEYEXPIRED); INT(EKEYREVOKED); INT(EKEYREJECTED); INT(EOWNERDEAD);
	INT(ENOTRECOVERABLE); INT(ERFKILL); INT(EHWPOISON); INT(EWOULDBLOCK); INT(EDEADLOCK); INT(ENOTSUP);
	/* fcntl.h */
	INT(O_RDONLY); INT(O_WRONLY); INT(O_RDWR); INT(O_CREAT); INT(O_EXCL); INT(O_TRUNC); INT(O_APPEND);
	INT(O_NONBLOCK); INT(O_CLOEXEC); INT(F_GETFD); INT(F_SETFD); INT(F_GETFL); INT(F_SETFL);
	INT(FD_CLOEXEC); INT(S_IRWXU); INT(S_IRUSR); INT(S_IWUSR); INT(S_IRGRP); INT(S_IWGRP);
	INT(S_IROTH); INT(S_IWOTH);
	/* float.h */
	INT(FLT_RADIX); INT(FLT_ROUNDS); INT(FLT_EVAL_METHOD); INT(FLT_MANT_DIG); INT(FLT_DIG);
	INT(FLT_DECIMAL_DIG); INT(FLT_MIN_EXP); INT(FLT_MAX_EXP); INT(FLT_MIN_10_EXP); INT(FLT_MAX_10_EXP);
	REAL(FLT_EPSILON); REAL(FLT_MIN); REAL(FLT_TRUE_MIN); REAL(FLT_MAX); INT(DBL_MANT_DIG);
	INT(DBL_DIG); INT(DBL_DECIMAL_DIG); INT(DBL_MIN_EXP); INT(DBL_MAX_EXP); INT(DBL_MIN_10_EXP);
	INT(DBL_MAX_10_EXP); REAL(DBL_EPSILON); REAL(DBL_MIN); REAL(DBL_TRUE_MIN); REAL(DBL_MAX);
	/* getopt.h */
	INT(no_argument); INT(required_argument); INT(optional_argument);
	/* inttypes.h */
	TEXT(PRId8); TEXT(PRId16); TEXT(PRId32); TEXT(PRId64); TEXT(PRIdMAX); TEXT(PRIdPTR); TEXT(PRIi8);
	TEXT(PRIi16); TEXT(PRIi32); TEXT(PRIi64); TEXT(PRIiMAX); TEXT(PRIiPTR); TEXT(PRIo8); TEXT(PRIo16);
	TEXT(PRIo32); TEXT(PRIo64); TEXT(PRIoMAX); TEXT(PRIoPTR); TEXT(PRIu8); TEXT(PRIu16); TEXT(PRIu32);
	TEXT(PRIu64); TEXT(PRIuMAX); TEXT(PRIuPTR); TEXT(PRIx8); TEXT(PRIx16); TEXT(PRIx32); TEXT(PRIx64);
	TEXT(PRIxMAX); TEXT(PRIxPTR); TEXT(PRIX8); TEXT(PRIX16); TEXT(PRIX32); TEXT(PRIX64); TEXT(PRIXMAX);
	TEXT(PRIXPTR); TEXT(PRIdLEAST32); TEXT(PRIdLEAST64); TEXT(PRIdFAST32); TEXT(PRIdFAST64);
	TEXT(PRIuLEAST32); TEXT(PRIuLEAST64); TEXT(PRIuFAST32); TEXT(PRIuFAST64); TEXT(PRIxLEAST32);
	TEXT(PRIxLEAST64); TEXT(PRIxFAST32); TEXT(PRIxFAST64); TEXT(SCNd8); TEXT(SCNd16); TEXT(SCNd32);
	TEXT(SCNd64); TEXT(SCNdMAX); TEXT(SCNdPTR); TEXT(SCNi8); TEXT(SCNi16); TEXT(SCNi32); TEXT(SCNi64);
	TEXT(SCNiMAX); TEXT(SCNiPTR); TEXT(SCNu8); TEXT(SCNu16); TEXT(SCNu32); TEXT(SCNu64); TEXT(SCNuMAX);
	TEXT(SCNuPTR); TEXT(SCNx8); TEXT(SCNx16); TEXT(SCNx32); TEXT(SCNx64); TEXT(SCNxMAX); TEXT(SCNxPTR);
	/* limits.h */
	INT(CHAR_BIT); INT(SCHAR_MIN); INT(SCHAR_MAX); INT(UCHAR_MAX); INT(CHAR_MIN); INT(CHAR_MAX);
	INT(MB_LEN_MAX); INT(SHRT_MIN); INT(SHRT_MAX); INT(USHRT_MAX); INT(INT_MIN); INT(INT_MAX);
	INT(UINT_MAX); INT(LONG_MIN); INT(LONG_MAX); INT(ULONG_MAX); INT(LLONG_MIN); INT(LLONG_MAX);
	INT(ULLONG_MAX); INT(SSIZE_MAX); INT(NAME_MAX); INT(PATH_MAX); INT(PIPE_BUF); INT(LINE_MAX);
	INT(HOST_NAME_MAX); INT((long)PTHREAD_KEYS_MAX); INT((long)PTHREAD_STACK_MIN); INT(SEM_VALUE_MAX);
	/* math.h */
	REAL(M_E); REAL(M_LOG2E); REAL(M_LOG10E); REAL(M_LN2); REAL(M_LN10); REAL(M_PI); REAL(M_PI_2);
	REAL(M_PI_4); REAL(M_1_PI); REAL(M_2_PI); REAL(M_2_SQRTPI); REAL(M_SQRT2); REAL(M_SQRT1_2);
	REAL(HUGE_VAL); REAL(HUGE_VALF); REAL(HUGE_VALL); REAL(INFINITY); REAL(NAN); INT(FP_NAN);
	INT(FP_INFINITE); INT(FP_ZERO); INT(FP_SUBNORMAL); INT(FP_NORMAL);
	/* netdb.h */
	INT(AI_PASSIVE); INT(AI_CANONNAME); INT(AI_NUMERICHOST); INT(AI_NUMERICSERV); INT(EAI_NONAME);
	INT(EAI_AGAIN); INT(EAI_SYSTEM); INT(NI_MAXHOST); INT(NI_MAXSERV);
	/* netinet/in.h */
	INT((long)IPPROTO_IP); INT((long)IPPROTO_TCP); INT((long)IPPROTO_UDP); INT((long)IPPROTO_IPV6);
	INT(INADDR_ANY); INT(INADDR_LOOPBACK); INT(INADDR_BROADCAST); INT(INADDR_NONE);
	INT(INET_ADDRSTRLEN); INT(INET6_ADDRSTRLEN);
	/* poll.h */
	INT(POLLIN); INT(POLLPRI); INT(POLLOUT); INT(POLLERR); INT(POLLHUP); INT(POLLNVAL);
	/* pthread.h */
	INT((long)PTHREAD_CREATE_JOINABLE); INT((long)PTHREAD_CREATE_DETACHED);
	INT((long)PTHREAD_MUTEX_NORMAL); INT((long)PTHREAD_MUTEX_DEFAULT);
	INT((long)PTHREAD_MUTEX_RECURSIVE); INT((long)PTHREAD_MUTEX_RECURSIVE_NP);
	INT((long)PTHREAD_MUTEX_ERRORCHECK); INT((long)PTHREAD_MUTEX_ERRORCHECK_NP);
	INT((long)PTHREAD_PROCESS_PRIVATE); INT((long)PTHREAD_PROCESS_SHARED);
	INT((long)PTHREAD_CANCEL_ENABLE); INT((long)PTHREAD_CANCEL_DISABLE);
	INT((long)PTHREAD_CANCEL_DEFERRED); INT((long)PTHREAD_CANCEL_ASYNCHRONOUS);
	INT((long)PTHREAD_CANCELED); INT((long)PTHREAD_BARRIER_SERIAL_THREAD);
	INT((long)PTHREAD_ONCE_INIT);
	/* sched.h */
	INT(SCHED_OTHER); INT(SCHED_FIFO); INT(SCHED_RR); INT(CPU_SETSIZE);
	/* semaphore.h */
	INT(SEM_FAILED);
	/* signal.h */
	INT(SIG_ERR); INT(SIG_DFL); INT(SIG_IGN); INT(SA_RESTART); INT(SIGHUP); INT(SIGINT); INT(SIGQUIT);
	INT(SIGILL); INT(SIGABRT); INT(SIGFPE); INT(SIGKILL); INT(SIGUSR1); INT(SIGSEGV); INT(SIGUSR2);
	INT(SIGPIPE); INT(SIGALRM); INT(SIGTERM); INT(SIGCHLD);
	/* stdatomic.h */
	INT(ATOMIC_BOOL_LOCK_FREE); INT(ATOMIC_CHAR_LOCK_FREE); INT(ATOMIC_SHORT_LOCK_FREE);
	INT(ATOMIC_INT_LOCK_FREE); INT(ATOMIC_LONG_LOCK_FREE); INT(ATOMIC_LLONG_LOCK_FREE);
	INT(ATOMIC_POINTER_LOCK_FREE);
	/* stdbool.h */
	INT(true); INT(false);
	/* stdint.h */
	INT(INT8_MIN); INT(INT16_MIN); INT(INT32_MIN); INT(INT64_MIN); INT(INT8_MAX); INT(INT16_MAX);
	INT(INT32_MAX); INT(INT64_MAX); INT(UINT8_MAX); INT(UINT16_MAX); INT(UINT32_MAX); INT(UINT64_MAX);
	INT(INT_LEAST8_MIN); INT(INT_LEAST8_MAX); INT(UINT_LEAST8_MAX); INT(INT_LEAST16_MIN);
	INT(INT_LEAST16_MAX); INT(UINT_LEAST16_MAX); INT(INT_LEAST32_MIN); INT(INT_LEAST32_MAX);
	INT(UINT_LEAST32_MAX); INT(INT_LEAST64_MIN); INT(INT_LEAST64_MAX); INT(UINT_LEAST64_MAX);
	INT(INT_FAST8_MIN); INT(INT_FAST8_MAX); INT(UINT_FAST8_MAX); INT(INT_FAST16_MIN);
	INT(INT_FAST16_MAX); INT(UINT_FAST16_MAX); INT(INT_FAST32_MIN); INT(INT_FAST32_MAX);
	INT(UINT_FAST32_MAX); INT(INT_FAST64_MIN); INT(INT_FAST64_MAX); INT(UINT_FAST64_MAX);
	INT(INTPTR_MIN); INT(INTPTR_MAX); INT(UINTPTR_MAX); INT(INTMAX_MIN); INT(INTMAX_MAX);
	INT(UINTMAX_MAX); INT(PTRDIFF_MIN); INT(PTRDIFF_MAX); INT(SIZE_MAX); INT(WCHAR_MIN);
	INT(WCHAR_MAX);
	/* stdio.h */
	INT(EOF); INT(BUFSIZ); INT(FILENAME_MAX); INT(_IOFBF); INT(_IOLBF); INT(_IONBF); INT(SEEK_SET);
	INT(SEEK_CUR); INT(SEEK_END);
	/* stdlib.h */
	INT(EXIT_SUCCESS); INT(EXIT_FAILURE); INT(RAND_MAX);
	/* sys/mman.h */
	INT(PROT_NONE); INT(PROT_READ); INT(PROT_WRITE); INT(PROT_EXEC); INT(MAP_SHARED); INT(MAP_PRIVATE);
	INT(MAP_FIXED); INT(MAP_ANONYMOUS); INT(MAP_ANON); INT(MAP_POPULATE); INT(MAP_HUGETLB);
	INT(MAP_FAILED);
	/* sys/param.h */
	INT(NBBY); INT(MAXPATHLEN); INT(MAXHOSTNAMELEN);
	/* sys/socket.h */
	INT(AF_UNSPEC); INT(AF_UNIX); INT(AF_INET); INT(AF_INET6); INT(AF_IB); INT(PF_UNSPEC);
	INT(PF_INET); INT(PF_INET6); INT(PF_IB); INT((long)SOCK_STREAM); INT((long)SOCK_DGRAM);
	INT(SOL_SOCKET); INT(SO_REUSEADDR); INT(SO_ERROR); INT(SO_SNDBUF); INT(SO_RCVBUF);
	INT(SO_KEEPALIVE); INT(SO_REUSEPORT); INT(SOMAXCONN); INT((long)MSG_PEEK); INT((long)MSG_DONTWAIT);
	INT((long)MSG_WAITALL); INT((long)MSG_NOSIGNAL); INT((long)SHUT_RD); INT((long)SHUT_WR);
	INT((long)SHUT_RDWR);
	/* time.h */
	INT(CLOCKS_PER_SEC); INT(CLOCK_REALTIME); INT(CLOCK_MONOTONIC); INT(CLOCK_PROCESS_CPUTIME_ID);
	INT(CLOCK_THREAD_CPUTIME_ID); INT(CLOCK_MONOTONIC_RAW); INT(CLOCK_REALTIME_COARSE);
	INT(CLOCK_MONOTONIC_COARSE); INT(CLOCK_BOOTTIME); INT(TIMER_ABSTIME); INT(TIME_UTC);
	/* unistd.h */
	INT(STDIN_FILENO); INT(STDOUT_FILENO); INT(STDERR_FILENO); INT(F_OK); INT(X_OK); INT(W_OK);
	INT(R_OK); INT((long)_SC_CLK_TCK); INT((long)_SC_OPEN_MAX); INT((long)_SC_PAGESIZE);
	INT((long)_SC_PAGE_SIZE); INT((long)_SC_NPROCESSORS_CONF); INT((long)_SC_NPROCESSORS_ONLN);
	INT((long)_SC_PHYS_PAGES); INT((long)_SC_LEVEL1_DCACHE_LINESIZE);

	LAYOUT(max_align_t); LAYOUT(fpos_t); LAYOUT(va_list); LAYOUT(div_t); LAYOUT(ldiv_t);
	LAYOUT(lldiv_t); LAYOUT(imaxdiv_t); LAYOUT(struct timespec); LAYOUT(struct timeval);
	LAYOUT(struct tm); LAYOUT(cpu_set_t); LAYOUT(sem_t); LAYOUT(pthread_attr_t);
	LAYOUT(pthread_mutex_t); LAYOUT(pthread_cond_t); LAYOUT(pthread_rwlock_t);
	LAYOUT(pthread_barrier_t); LAYOUT(pthread_mutexattr_t); LAYOUT(pthread_condattr_t);
	LAYOUT(pthread_rwlockattr_t); LAYOUT(pthread_spinlock_t); LAYOUT(struct sockaddr);
	LAYOUT(struct sockaddr_storage); LAYOUT(struct sockaddr_in); LAYOUT(struct sockaddr_in6);
	LAYOUT(struct addrinfo); LAYOUT(struct hostent); LAYOUT(struct pollfd); LAYOUT(struct option);
	LAYOUT(struct sigaction); LAYOUT(jmp_buf); LAYOUT(atomic_flag);
	INT((size_t)-1); INT((ssize_t)-1); INT((ptrdiff_t)-1); INT((wchar_t)-1); INT((off_t)-1);
	INT((time_t)-1); INT((clock_t)-1); INT((clockid_t)-1); INT((pid_t)-1); INT((uid_t)-1);
	INT((mode_t)-1); INT((useconds_t)-1); INT((suseconds_t)-1); INT((socklen_t)-1);
	INT((sa_family_t)-1); INT((in_port_t)-1); INT((in_addr_t)-1); INT((pthread_t)-1);
	INT((pthread_key_t)-1); INT((pthread_once_t)-1); INT((int8_t)-1); INT((int16_t)-1);
	INT((int32_t)-1); INT((int64_t)-1); INT((uint8_t)-1); INT((uint16_t)-1); INT((uint32_t)-1);
	INT((uint64_t)-1); INT((intptr_t)-1); INT((uintptr_t)-1); INT((intmax_t)-1); INT((int_fast16_t)-1);
	INT((uint_least16_t)-1); INT((u_char)-1); INT((u_int)-1); INT((ulong)-1); INT((__be16)-1);
	INT((__be32)-1); INT((__be64)-1); INT((__s64)-1); INT((sig_atomic_t)-1);
	AT(struct tm, tm_zone); AT(struct sockaddr_in, sin_addr); AT(struct sockaddr_in6, sin6_addr);
	AT(struct addrinfo, ai_addr); AT(struct addrinfo, ai_next); AT(struct option, val);
	/* bits/stat.h */
	INT((long)S_IFMT); INT((long)S_IFSOCK); INT((long)S_IFLNK); INT((long)S_IFREG); INT((long)S_IFBLK);
	INT((long)S_IFDIR); INT((long)S_IFCHR); INT((long)S_IFIFO); INT((long)S_IXUSR); INT((long)S_IRWXG);
	INT((long)S_IXGRP); INT((long)S_IRWXO); INT((long)S_IXOTH);
	/* fcntl.h */
	INT((long)O_ACCMODE); INT((long)O_NOCTTY); INT((long)O_NDELAY); INT((long)O_DSYNC);
	INT((long)O_DIRECT); INT((long)O_LARGEFILE); INT((long)O_SYNC); INT((long)F_DUPFD);
	/* net/if.h */
	INT((long)IF_NAMESIZE); INT((long)IFNAMSIZ); INT((long)IFF_UP); INT((long)IFF_BROADCAST);
	INT((long)IFF_LOOPBACK); INT((long)IFF_RUNNING); INT((long)IFF_MULTICAST);
	/* netdb.h */
	INT((long)HOST_NOT_FOUND); INT((long)TRY_AGAIN); INT((long)NO_RECOVERY); INT((long)NO_DATA);
	INT((long)AI_V4MAPPED); INT((long)AI_ALL); INT((long)AI_ADDRCONFIG); INT((long)EAI_BADFLAGS);
	INT((long)EAI_FAIL); INT((long)EAI_NODATA); INT((long)EAI_FAMILY); INT((long)EAI_SOCKTYPE);
	INT((long)EAI_SERVICE); INT((long)EAI_ADDRFAMILY); INT((long)EAI_MEMORY); INT((long)EAI_OVERFLOW);
	INT((long)NI_NUMERICHOST); INT((long)NI_NUMERICSERV); INT((long)NI_NOFQDN); INT((long)NI_NAMEREQD);
	INT((long)NI_DGRAM);
	/* netinet/in.h */
	INT((long)IP_TOS); INT((long)IPV6_V6ONLY);
	/* netinet/ip.h */
	INT((long)IPTOS_LOWDELAY); INT((long)IPTOS_THROUGHPUT);
	/* netinet/tcp.h */
	INT((long)SOL_TCP); INT((long)TCP_NODELAY); INT((long)TCP_MAXSEG); INT((long)TCP_CORK);
	INT((long)TCP_KEEPIDLE); INT((long)TCP_KEEPINTVL); INT((long)TCP_KEEPCNT); INT((long)TCP_QUICKACK);
	/* poll.h */
	INT((long)POLLRDNORM); INT((long)POLLWRNORM); INT((long)POLLRDHUP);
	/* signal.h */
	INT((long)SIGBUS); INT((long)SIGSTOP); INT((long)SIGTSTP); INT((long)SA_SIGINFO);
	INT((long)SA_RESETHAND); INT((long)SIG_BLOCK); INT((long)SIG_UNBLOCK); INT((long)SIG_SETMASK);
	/* sys/epoll.h */
	INT((long)EPOLLIN); INT((long)EPOLLPRI); INT((long)EPOLLOUT); INT((long)EPOLLERR); INT((long)EPOLLHUP);
	INT((long)EPOLLRDHUP); INT((long)EPOLLONESHOT); INT((long)EPOLLET); INT((long)EPOLL_CLOEXEC);
	INT((long)EPOLL_CTL_ADD); INT((long)EPOLL_CTL_DEL); INT((long)EPOLL_CTL_MOD);
	/* sys/eventfd.h */
	INT((long)EFD_SEMAPHORE); INT((long)EFD_NONBLOCK); INT((long)EFD_CLOEXEC);
	/* sys/file.h */
	INT((long)LOCK_SH); INT((long)LOCK_EX); INT((long)LOCK_NB); INT((long)LOCK_UN);
	/* sys/ioctl.h */
	INT((long)FIONREAD); INT((long)FIONBIO); INT((long)SIOCGIFADDR); INT((long)SIOCGIFHWADDR);
	/* sys/ipc.h */
	INT((long)IPC_PRIVATE); INT((long)IPC_CREAT); INT((long)IPC_EXCL); INT((long)IPC_RMID);
	/* sys/mman.h */
	INT((long)MAP_LOCKED); INT((long)MAP_NORESERVE); INT((long)MAP_HUGE_SHIFT); INT((long)MADV_NORMAL);
	INT((long)MADV_SEQUENTIAL); INT((long)MADV_WILLNEED); INT((long)MADV_DONTNEED);
	INT((long)MADV_DONTFORK); INT((long)MADV_DOFORK); INT((long)MADV_HUGEPAGE); INT((long)MCL_CURRENT);
	INT((long)MCL_FUTURE); INT((long)MS_ASYNC); INT((long)MS_SYNC);
	/* sys/resource.h */
	INT((long)RLIM_INFINITY); INT((long)RLIMIT_STACK); INT((long)RLIMIT_CORE); INT((long)RLIMIT_NOFILE);
	INT((long)RLIMIT_MEMLOCK); INT((long)RUSAGE_SELF);
	/* sys/shm.h */
	INT((long)SHM_R); INT((long)SHM_W); INT((long)SHM_HUGETLB);
	/* sys/socket.h */
	INT((long)AF_LOCAL); INT((long)PF_UNIX); INT((long)AF_PACKET); INT((long)SOCK_RAW);
	INT((long)SOCK_NONBLOCK); INT((long)SOCK_CLOEXEC); INT((long)SO_TYPE); INT((long)SO_BROADCAST);
	INT((long)SO_LINGER); INT((long)SO_RCVTIMEO); INT((long)SO_SNDTIMEO); INT((long)SO_BINDTODEVICE);
	INT((long)SO_ACCEPTCONN); INT((long)MSG_OOB); INT((long)MSG_MORE);
	/* sys/syscall.h */
	INT((long)SYS_gettid); INT((long)__NR_gettid);
	/* sys/wait.h */
	INT((long)WNOHANG);
	/* syslog.h */
	INT((long)LOG_EMERG); INT((long)LOG_ALERT); INT((long)LOG_CRIT); INT((long)LOG_ERR);
	INT((long)LOG_WARNING); INT((long)LOG_NOTICE); INT((long)LOG_INFO); INT((long)LOG_DEBUG);
	INT((long)LOG_PID); INT((long)LOG_CONS); INT((long)LOG_USER); INT((long)LOG_DAEMON);
	LAYOUT(struct stat); LAYOUT(struct utsname); LAYOUT(struct epoll_event); LAYOUT(struct ifaddrs);
	LAYOUT(struct ifreq); LAYOUT(struct msghdr); LAYOUT(struct rusage); LAYOUT(siginfo_t); LAYOUT(struct linger);
	AT(struct stat, st_mode); AT(struct stat, st_size); AT(struct stat, st_mtime); AT(struct utsname, machine);
	AT(struct ifaddrs, ifa_addr); AT(struct ifaddrs, ifa_broadaddr); AT(struct hostent, h_addr_list);
	BYTES(in6addr_any); BYTES(in6addr_loopback);
}
