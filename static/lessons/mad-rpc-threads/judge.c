#include "judge.h"

/* libibmad of 2009 put a random number in the upper half. */
#define FIRST_TID 0x1234567800001001

enum outcome { OPEN, ANSWERED, FAILED } outcomes[MOST_QUESTIONS];
static struct packet requests[MOST_QUESTIONS];

void port_open(struct port *port)
{
    port->fd = umad_open_port(NULL, 0);
    port->agent = umad_register(port->fd, 0x81, 1, 0, NULL);
}

void port_close(struct port *port)
{
    umad_close_port(port->fd);
}

void prepare_requests(void)
{
    for (int question = 0; question < MOST_QUESTIONS; question++) {
        struct question asked = questions[question];
        struct packet *request = &requests[question];

        *request = (struct packet){.mad = {1, 0x81, 1, 0x01, [17] = asked.attribute, [32] = 0xff, 0xff, 0xff, 0xff}};
        umad_set_addr(request, 0xffff, 0, 0, 0);
        request->words[1] = htobe64(FIRST_TID + question);
        request->mad[7] = asked.route == UNPLUGGED ? 2 : 1;
        request->mad[129] = asked.route == INVALID ? 2 : 1;
        request->mad[130] = asked.route == UNPLUGGED ? 5 : 0;
    }
}

void build_request(struct packet *request, int question)
{
    lab_require(question >= 0 && question < MOST_QUESTIONS, "there is no question %d", question);
    *request = requests[question];
}

uint64_t tid_of(const struct packet *packet)
{
    return be64toh(packet->words[1]);
}

uint8_t class_of(const struct packet *packet)
{
    return packet->mad[1];
}

void report(int question, const struct packet *reply)
{
    lab_require(question >= 0 && question < MOST_QUESTIONS, "there is no question %d", question);
    lab_require(outcomes[question] == OPEN, "question %d is reported twice", question);
    outcomes[question] = reply ? ANSWERED : FAILED;
    if (reply) {
        lab_require(reply->mad[3] == 0x81, "question %d is given a packet that is not a reply", question);
        lab_require((uint32_t)tid_of(reply) == (uint32_t)FIRST_TID + question,
                    "question %d is given the reply to another question", question);
        return;
    }
    lab_require(questions[question].route != SWITCH, "question %d fails, although the switch answers it", question);
    /* Time passes only when nothing else can move, so whatever is still open has waited for this time-out. */
    for (int other = 0; other < MOST_QUESTIONS && questions[question].route == UNPLUGGED; other++)
        lab_require(!questions[other].attribute || outcomes[other] != OPEN,
                    "question %d has had to wait until question %d timed out", other, question);
}

void require_reported(int count)
{
    for (int question = 0; question < count; question++)
        lab_require(outcomes[question] != OPEN, "question %d is never reported", question);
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
