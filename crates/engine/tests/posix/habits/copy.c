/* Finds its role in a file that names the server, copies `data` over TCP, and keeps a log. */
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

int main(void)
{
	char server[65], block[1000];
	struct utsname self;
	FILE *roles = fopen("roles.conf", "r"), *journal = fopen("logs/copy.log", "w");
	if (!roles || uname(&self) || fscanf(roles, "server: %64s", server) != 1)
		return 1;
	int from, to;
	if (!strcmp(self.nodename, server)) {
		struct sockaddr_in6 anywhere = {AF_INET6, htons(7000), .sin6_addr = in6addr_any};
		int listener = socket(AF_INET6, SOCK_STREAM, 0);
		if (bind(listener, (struct sockaddr *)&anywhere, sizeof anywhere) || listen(listener, 1))
			return 1;
		from = accept(listener, NULL, NULL);
		to = open("data", O_WRONLY | O_CREAT | O_EXCL, 0644);
	} else {
		struct sockaddr_in address;
		address.sin_family = AF_INET;
		address.sin_port = htons(7000);
		memcpy(&address.sin_addr, gethostbyname(server)->h_addr, 4);
		from = open("data", O_RDONLY);
		to = socket(AF_INET, SOCK_STREAM, 0);
		if (connect(to, (struct sockaddr *)&address, sizeof address))
			return 1;
	}
	long total = 0;
	for (long count; to >= 0 && (count = read(from, block, sizeof block)) > 0; total += count)
		write(to, block, count);
	fprintf(journal, "%s moved %ld", self.nodename, total);
	return to < 0;
}
