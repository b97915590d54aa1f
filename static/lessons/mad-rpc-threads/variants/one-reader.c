#include "smp.h"

static struct port shared;
static int total;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool has_reader;
static struct call {
    uint32_t tid;
    struct packet *reply; /* NULL once it has been filled in */
} calls[2];

/* Reads one packet with the lock dropped, and gives it to the call that it belongs to. */
static void read_for_all(struct port port)
{
    struct packet packet;
    int length = MAD_SIZE;

    has_reader = true;
    pthread_mutex_unlock(&lock);
    umad_recv(port.fd, &packet, &length, -1);
    pthread_mutex_lock(&lock);
    for (struct call *call = calls; call < calls + 2; call++)
        if (call->reply && call->tid == (uint32_t)tid_of(&packet)) {
            *call->reply = packet;
            call->reply = NULL;
        }
    has_reader = false;
    pthread_cond_broadcast(&changed);
}

/* The kernel retries, and in the end sends a notice, so every request gets one packet. */
static int do_madrpc(struct port port, struct call *call,
                     struct packet *request, struct packet *reply)
{
    pthread_mutex_lock(&lock);
    bool is_sent = umad_send(port.fd, port.agent, request, MAD_SIZE, TIMEOUT_MS, ATTEMPTS - 1) == 0;
    *call = (struct call){tid_of(request), is_sent ? reply : NULL};
    while (call->reply) {
        if (has_reader)
            pthread_cond_wait(&changed, &lock);
        else
            read_for_all(port);
    }
    pthread_mutex_unlock(&lock);
    return is_sent && umad_status(reply) == 0 ? 0 : -1;
}

/* One thread asks the even questions, and the other the odd ones. */
static void *worker(void *first)
{
    struct packet request, reply;

    for (int question = (long)first; question < total; question += 2) {
        build_request(&request, question);
        int result = do_madrpc(shared, &calls[(long)first], &request, &reply);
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
