/* Two agents offer to serve the same method of one class. */
#include "outcome.h"
#include "smp.h"

#define VENDOR_CLASS 0x09

int main(void)
{
	long methods[2] = { 1 << METHOD_GET };
	int port = umad_open_port(NULL, 0);

	for (int i = 0; i < 2; i++) {
		int agent = umad_register(port, VENDOR_CLASS, 1, 0, methods);

		show_result("umad_register", agent < 0 ? -agent : 0);
	}
	return 0;
}
