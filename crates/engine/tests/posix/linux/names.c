/* Look-ups that need no name server. */
#include "check.h"
#include <netdb.h>

static void look_up(const char *node, const char *service, int flags, int family, int type)
{
	struct addrinfo hints = {flags, family, type}, *list;
	int error = getaddrinfo(node, service, &hints, &list);
	printf("-- %s %s %d %d %d: %d\n", node ?: "-", service ?: "-", flags, family, type, error);
	for (struct addrinfo *it = error ? NULL : list; it; it = it->ai_next) {
		char host[NI_MAXHOST], port[NI_MAXSERV];
		getnameinfo(it->ai_addr, it->ai_addrlen, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
		printf("%d %d %d %d %s %s %s\n", it->ai_family, it->ai_socktype, it->ai_protocol, it->ai_addrlen, host, port, it->ai_canonname ?: "-");
		CALL(getnameinfo(it->ai_addr, it->ai_addrlen, host, 2, NULL, 0, NI_NUMERICHOST));
	}
	if (!error)
		freeaddrinfo(list);
}

int main(void)
{
	look_up(NULL, "18515", AI_PASSIVE, AF_INET, SOCK_STREAM);
	look_up(NULL, "18515", AI_PASSIVE, AF_INET6, SOCK_DGRAM);
	look_up(NULL, "1", 0, AF_INET, 0);
	look_up("127.0.0.9", NULL, AI_CANONNAME, AF_UNSPEC, SOCK_STREAM);
	look_up("127.0.0.9", "70000", AI_V4MAPPED, AF_INET6, SOCK_STREAM);
	look_up("127.0.0.9", "1", 0, AF_INET6, SOCK_STREAM);
	look_up("::1", "1", 0, AF_INET, SOCK_STREAM);
	look_up("::1", "", 0, AF_UNSPEC, SOCK_STREAM);
	look_up(NULL, NULL, 0, AF_INET, 0);
	look_up("name", "1", AI_NUMERICHOST, AF_INET, 0);
	look_up("127.0.0.1", "x7", AI_NUMERICSERV, AF_INET, 0);
	look_up("127.0.0.1", "x7", 0, AF_INET, SOCK_STREAM);
	look_up("127.0.0.1", "1", 0, 99, 0);
	look_up("127.0.0.1", "1", 0, AF_INET, 99);
	look_up("127.0.0.1", "1", 1 << 20, AF_INET, 0);
	for (int error = -11; error < 0; error++)
		TEXT(gai_strerror(error));
	struct hostent *host = gethostbyname("127.0.0.9");
	TEXT(host->h_name); TEXT(inet_ntoa(*(struct in_addr *)host->h_addr));
	CALL(host->h_addrtype); CALL(host->h_length); CALL(host->h_aliases[0]); CALL(host->h_addr_list[1]);
}
