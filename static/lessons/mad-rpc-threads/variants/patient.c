#include "smp.h"

static struct port shared;
static int total;

static int do_madrpc(struct port port, struct packet *request,
                     struct packet *reply)
{
    uint32_t tid = tid_of(request);

    for (int attempt = 0; attempt < 2 * ATTEMPTS; attempt++) {
        if (umad_send(port.fd, port.agent, request, MAD_SIZE,
                      TIMEOUT_MS, 0) < 0)
            return -1;
        /* Skip whatever an earlier call has left in the queue. */
        do {
            int length = MAD_SIZE;
            if (umad_recv(port.fd, reply, &length, 10 * TIMEOUT_MS) < 0)
                return -1;
        } while ((uint32_t)tid_of(reply) != tid);
        if (umad_status(reply) == 0)
            return 0;
    }
    return -1;
}

/* One thread asks the even questions, and the other the odd ones. */
static void *worker(void *first)
{
    struct packet request, reply;

    for (int question = (long)first; question < total; question += 2) {
        build_request(&request, question);
        int result = do_madrpc(shared, &request, &reply);
        report(question, result == 0 ? &reply : NULL);
    }
    return NULL;
}

void discover(struct port *port, int count)
{
    pthread_t other;

    shared = *port;
    total = count;
    pthread_create(&other, NULL, worker, (void *)1);
    worker((void *)0);
    pthread_join(other, NULL);
}
