/* Sends any MADs, each after a byte for its destination's LID, while an rdma_cm id listens. */
#include "mads.h"
#include <rdma/rdma_cma.h>

int main(void)
{
    struct sockaddr_in any = {.sin_family = AF_INET, .sin_port = htons(1)};
    struct rdma_cm_id *listener;
    assert(!rdma_create_id(rdma_create_event_channel(), &listener, NULL, RDMA_PS_TCP));
    assert(!rdma_bind_addr(listener, (struct sockaddr *)&any) && !rdma_listen(listener, 1));
    open_port();
    for (int lid; (lid = getchar()) != EOF;) {
        void *umad = buffer();
        fread(bytes(umad), 1, 256, stdin);
        int class = bytes(umad)[1], length = 256;
        uint32_t id = tid(umad);
        umad_set_addr(umad, class == DIRECTED ? 0xffff : lid % 4, (class & 0x7f) != 1, 0, 0x80010000);
        int by = umad_register(port, class, bytes(umad)[2], 0, NULL);
        if (umad_send(port, by, umad, 256, 10, 1) == 0 && umad_recv(port, umad, &length, 5000) >= 0)
            assert((uint32_t)tid(umad) == id);
        umad_unregister(port, by);
    }
}
