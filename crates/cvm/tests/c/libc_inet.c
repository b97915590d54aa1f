/* Internet addresses to and from text. */
#include <arpa/inet.h>
#include <errno.h>
#include "show.h"

int main(void)
{
	static const char *const texts[] = {
		"192.0.2.1", "192.0.513", "0xc0.0.02.1 rest", "3221225985", "256.0.0.1", "1.2.3.4.5", "1.2.3.", "09.1.1.1", "",
		"::", "::1", "::ffff:192.0.2.1", "::192.0.2.1", "fe80::2:0:0:1", "1:0:0:2:0:0:0:3", "1:2:3:4:5:6:0:8", "1::2::3",
	};
	char text[INET6_ADDRSTRLEN];
	unsigned char raw[16];
	struct in_addr old;

	for (unsigned i = 0; i < sizeof texts / sizeof *texts; i++) {
		INT(inet_addr(texts[i]));
		TEXT(inet_aton(texts[i], &old) ? inet_ntoa(old) : "no");
		TEXT(inet_pton(AF_INET, texts[i], raw) ? inet_ntop(AF_INET, raw, text, sizeof text) : "no");
		TEXT(inet_pton(AF_INET6, texts[i], raw) ? inet_ntop(AF_INET6, raw, text, sizeof text) : "no");
	}
	INT(inet_ntop(AF_INET, raw, text, 3) == NULL && errno == ENOSPC);
	INT(inet_pton(AF_UNIX, "", raw) == -1 && errno == EAFNOSUPPORT);
}
