#include "smp.h"

#define WINDOW 2

/* One thread, on a descriptor of its own. The kernel retries, and in the end sends a notice. */
void discover(struct port *port, int count)
{
    uint32_t tids[MOST_QUESTIONS];
    int sent = 0, on_wire = 0;
    struct packet packet;
    struct port own;

    port_open(&own);
    while (sent < count || on_wire > 0) {
        if (sent < count && on_wire < WINDOW) {
            build_request(&packet, sent);
            tids[sent] = tid_of(&packet);
            if (umad_send(own.fd, own.agent, &packet, MAD_SIZE,
                          TIMEOUT_MS, ATTEMPTS - 1) == 0)
                on_wire++;
            else
                report(sent, NULL);
            sent++;
            continue;
        }
        int length = MAD_SIZE;
        umad_recv(own.fd, &packet, &length, -1);
        on_wire--;
        for (int question = 0; question < sent; question++)
            if (tids[question] == (uint32_t)tid_of(&packet))
                report(question, umad_status(&packet) == 0 ? &packet : NULL);
    }
    port_close(&own);
}
