/* What discovery is given: a port, the questions to ask, and somewhere to report the answers. */
#include <pthread.h>
#include <stdbool.h>
#include <infiniband/umad.h>

#define MAD_SIZE 256
#define TIMEOUT_MS 1000
#define ATTEMPTS 3
#define MOST_QUESTIONS 8

enum class { LID_ROUTED_SMP = 0x01, DIRECTED_SMP = 0x81 };
enum method { GET = 0x01, GET_RESPONSE = 0x81 };

/* A descriptor, with one queue of received MADs, and an agent for directed SMPs. */
struct port {
    int fd, agent;
};

void port_open(struct port *port);
void port_close(struct port *port);

/* What umad_send and umad_recv take. */
struct packet {
    uint64_t umad_header[8];
    union {
        uint8_t mad[MAD_SIZE];
        __be64 words[MAD_SIZE / 8];
    };
};

/* Fills in the Get for a question. Each question has a TID of its own. */
void build_request(struct packet *request, int question);
uint64_t tid_of(const struct packet *packet);
uint8_t class_of(const struct packet *packet);

/* Asks questions 0 to count - 1, and reports each as soon as it is settled: with its reply, or
 * with NULL if there is none. */
void discover(struct port *port, int count);
void report(int question, const struct packet *reply);

/* Sending and receiving as two calls, for programs that do something else in between. */
int mad_send_via(struct port *port, struct packet *request);
int mad_receive_via(struct port *port, struct packet *reply);
