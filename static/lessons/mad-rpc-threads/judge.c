#include <time.h>
#include "judge.h"

/* libibmad of 2009 put a random number in the upper half. Question n adds n, so no two threads race for a TID. */
#define FIRST_TID 0x1234567800001001
#define NO_CABLE 20

enum outcome { OPEN, ANSWERED, FAILED } outcomes[MOST_QUESTIONS];
int dead_peers;
long failed_after_ms = -1;
static struct timespec start;

void port_open(struct port *port)
{
    port->fd = umad_open_port(NULL, 0);
    port->agent = umad_register(port->fd, DIRECTED_SMP, 1, 0, NULL);
}

void port_close(struct port *port)
{
    umad_close_port(port->fd);
}

static int index_of(int question)
{
    int index = earlier + question;

    lab_require(question >= 0 && index < MOST_QUESTIONS && questions[index].attribute,
                "there is no question %d", question);
    return index;
}

static enum route route_of(int index)
{
    return questions[index].route == PEER && index < dead_peers ? UNPLUGGED : questions[index].route;
}

void build_request(struct packet *request, int question)
{
    int index = index_of(question);
    enum route route = route_of(index);

    *request = (struct packet){
        .mad = {1, DIRECTED_SMP, 1, GET, [17] = questions[index].attribute, [32] = 0xff, 0xff, 0xff, 0xff},
    };
    umad_set_addr(request, 0xffff, 0, 0, 0);
    request->words[1] = htobe64(FIRST_TID + index);
    request->mad[7] = route == PEER || route == UNPLUGGED ? 2 : 1; /* hops */
    request->mad[129] = route == INVALID ? 2 : 1;
    request->mad[130] = route == PEER ? 2 + index : route == UNPLUGGED ? NO_CABLE : 0;
}

uint64_t tid_of(const struct packet *packet)
{
    return be64toh(packet->words[1]);
}

uint8_t class_of(const struct packet *packet)
{
    return packet->mad[1];
}

void start_clock(void)
{
    clock_gettime(CLOCK_MONOTONIC, &start);
}

long microseconds_passed(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec) / 1000;
}

static void judge_reply(int index, const struct packet *reply)
{
    lab_require(reply->mad[3] == GET_RESPONSE && reply->words[8],
                "question %d is given a packet that is not a reply", index);
    lab_require((uint32_t)tid_of(reply) == (uint32_t)FIRST_TID + index,
                "question %d is given the reply to another question", index);
    lab_require(class_of(reply) == DIRECTED_SMP && reply->mad[17] == questions[index].attribute,
                "question %d is given the reply to another agent's request, which has the same lower half", index);
}

void report(int question, const struct packet *reply)
{
    int index = index_of(question);

    if (reply)
        judge_reply(index, reply);
    lab_require(__atomic_exchange_n(&outcomes[index], reply ? ANSWERED : FAILED, __ATOMIC_SEQ_CST) == OPEN,
                "question %d is reported twice", index);
    if (!reply && route_of(index) < UNPLUGGED) {
        long waited = failed_after_ms = microseconds_passed() / 1000;
        lab_require(false, "question %d fails after %ld ms, although the fabric answers it", index, waited);
    }
#ifdef IN_PARALLEL
    if (microseconds_passed() >= TIMEOUT_MS * 1000)
        lab_require(!reply, "question %d has had to wait for a time-out, although its node answers at once", index);
    else
        lab_require(reply, "question %d is given up before TIMEOUT_MS have passed", index);
#endif
}

void require_reported(int count)
{
    for (int index = 0; index < count; index++)
        lab_require(outcomes[index] != OPEN, "question %d is never reported", index);
}

int mad_send_via(struct port *port, struct packet *request)
{
    return umad_send(port->fd, port->agent, request, MAD_SIZE, TIMEOUT_MS, 0);
}

int mad_receive_via(struct port *port, struct packet *reply)
{
    int length = MAD_SIZE;
    return umad_recv(port->fd, reply, &length, TIMEOUT_MS) < 0 ? -1 : 0;
}
