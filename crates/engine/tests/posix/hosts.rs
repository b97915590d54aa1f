//! What cannot be compared with one real machine: several hosts, the lab's notes, its gaps and its limits.

use rdma_lab_engine::{Ending, HostOptions, Texts, ViolationKind};

use super::{Outcome, host, options, run};

const PRELUDE: &str = r#"#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <infiniband/arch.h>
#include <netdb.h>
#include <rdma/rsocket.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
char text[64];
int at(int (*call)(int, const struct sockaddr *, socklen_t), const char *ip, int port) {
    struct sockaddr_in v4 = {AF_INET, htons(port)};
    struct sockaddr_in6 v6 = {AF_INET6, htons(port)};
    int is_v6 = inet_pton(AF_INET6, ip, &v6.sin6_addr), fd = socket(is_v6 ? AF_INET6 : AF_INET, SOCK_STREAM, 0);
    inet_pton(AF_INET, ip, &v4.sin_addr);
    return call(fd, is_v6 ? (void *)&v6 : (void *)&v4, is_v6 ? sizeof v6 : sizeof v4) ? -1 : fd;
}
int serve(const char *ip, int port) { int fd = at(bind, ip, port); listen(fd, 1); return fd; }
"#;

/// Runs each body as the `main` of a host: a, b, and so on.
fn run_mains(bodies: &[&str]) -> Outcome {
    let names = ["a", "b", "c"].iter().zip(bodies);
    let files: Texts = names
        .clone()
        .map(|(name, body)| (format!("{name}.c"), format!("{PRELUDE}int main(void) {{ {body} }}")))
        .collect();
    run(&files, &options(names.map(|(name, _)| host(name, &format!("{name}.c"), "")).collect()))
}

#[test]
fn an_ipv6_wildcard_sees_an_ipv4_client_as_mapped_and_by_name() {
    let server = r#"struct sockaddr_in6 peer; socklen_t size = sizeof peer;
        int fd = accept(serve("::", 7000), (void *)&peer, &size);
        printf("%s ", inet_ntop(AF_INET6, &peer.sin6_addr, text, sizeof text));
        getnameinfo((void *)&peer, size, text, sizeof text, NULL, 0, 0); puts(text);"#;
    run_mains(&[server, r#"read(at(connect, "192.0.2.1", 7000), text, 1);"#])
        .is_quiet_success_with("::ffff:192.0.2.2 b\n");
}

#[test]
fn a_host_knows_its_name_and_interfaces() {
    let body = r#"struct ifaddrs *list; gethostname(text, sizeof text); printf("%s", text); getifaddrs(&list);
        for (struct ifaddrs *it = list; it; it = it->ifa_next)
            printf(" %s %s", it->ifa_name, inet_ntoa(((struct sockaddr_in *)it->ifa_addr)->sin_addr));
        freeifaddrs(list);"#;
    run_mains(&["", body]).is_quiet_success_with("b lo 127.0.0.1 ib0 192.0.2.2");
}

#[test]
fn a_failing_socket_call_is_explained() {
    for (server, client, facts) in [
        (
            r#"serve("127.0.0.1", 7000);"#,
            r#"at(connect, "192.0.2.1", 7000);"#,
            ["ECONNREFUSED", "listens on 127.0.0.1:7000 only"],
        ),
        (
            r#"serve("0.0.0.0", htons(7000));"#,
            r#"at(connect, "192.0.2.1", 7000);"#,
            ["listens on port 22555", "`htons`"],
        ),
        ("", r#"serve("0.0.0.0", 7000); at(connect, "::1", 7000);"#, ["ECONNREFUSED", "for IPv4 only"]),
        ("", r#"at(connect, "192.0.2.9", 7000);"#, ["EHOSTUNREACH", "a has 192.0.2.1"]),
        ("", r#"at(connect, "198.51.100.1", 7000);"#, ["ENETUNREACH", "b has 192.0.2.2"]),
        ("", r#"at(bind, "192.0.2.1", 7000);"#, ["EADDRNOTAVAIL", "b (192.0.2.2)"]),
        ("", r#"at(bind, "0.0.0.0", 80);"#, ["EACCES", "port 80"]),
        ("", r#"serve("::", 7000); at(bind, "0.0.0.0", 7000);"#, ["EADDRINUSE", "another socket listens"]),
        ("", r#"read(serve("::", 7000), text, 1);"#, ["ENOTCONN", "the one that `accept` returned"]),
        ("", r#"if (!gethostbyname("z") && h_errno != HOST_NOT_FOUND) abort();"#, ["returns NULL", "\"z\""]),
    ] {
        let outcome = run_mains(&[&format!("{server} pause();"), client]);
        assert_eq!(outcome.ending, Ending::Exited(0), "{client}");
        outcome.remarks_on(&facts);
    }
}

#[test]
fn writing_to_a_host_that_has_exited_ends_in_sigpipe() {
    let server = r#"accept(serve("0.0.0.0", 7000), NULL, NULL);"#;
    let client = r#"int fd = at(connect, "192.0.2.1", 7000); sleep(1); while (write(fd, "x", 1) == 1) printf("sent ");"#;
    let outcome = run_mains(&[server, client]);
    assert_eq!((&outcome.ending, outcome.output.as_str()), (&Ending::Exited(141), "sent "));
    outcome.remarks_on(&["EPIPE", "SIGPIPE"]);
    assert_eq!(
        run_mains(&[server, &format!("signal(SIGPIPE, SIG_IGN); {client}")]).ending,
        Ending::Exited(0)
    );
}

#[test]
fn a_closed_connection_frees_its_port_after_a_minute() {
    let server = r#"int fd = serve("0.0.0.0", 7000); close(accept(fd, NULL, NULL)); close(fd);
        int waits = 0; while (at(bind, "0.0.0.0", 7000) < 0) sleep(25), waits++; printf("%d", waits);"#;
    let outcome = run_mains(&[server, r#"at(connect, "192.0.2.1", 7000); sleep(100);"#]);
    assert_eq!(outcome.output, "3");
    outcome.remarks_on(&["TIME_WAIT", "SO_REUSEADDR"]);
}

#[test]
fn hosts_that_spin_on_sockets_make_progress_and_hang_only_if_nothing_can_come() {
    let server = r#"int listener = serve("0.0.0.0", 7000), fd; fcntl(listener, F_SETFL, O_NONBLOCK);
        while ((fd = accept(listener, NULL, NULL)) < 0) {}
        while (recv(fd, text, 9, MSG_DONTWAIT) < 0) {} puts(text);"#;
    let client = |middle| {
        format!(
            r#"int fd = at(connect, "192.0.2.1", 7000); fcntl(fd, F_SETFL, O_NONBLOCK); {middle} while (read(fd, text, 1)) {{}}"#
        )
    };
    run_mains(&[server, &client(r#"sleep(1); write(fd, "hi", 2);"#)]).is_quiet_success_with("hi\n");
    let Ending::Stopped(hang) = run_mains(&[server, &client("")]).ending else { panic!("it should hang") };
    assert!(hang.message.contains("can never end"), "{}", hang.message);
}

#[test]
fn gaps_limits_and_misuse_stop_the_run_by_name() {
    use ViolationKind::{Deadlock, Limit, Memory, Unmodelled};
    for (body, kind, words) in [
        ("rpoll(NULL, 0, 0);", Unmodelled, "does not model rpoll"),
        ("ibv_alloc_parent_domain(NULL, NULL);", Unmodelled, "does not model ibv_alloc_parent_domain"),
        ("fork();", Unmodelled, "does not model fork"),
        ("socket(AF_INET, SOCK_DGRAM, 0);", Unmodelled, "UDP"),
        (r#"fopen("/proc/cpuinfo", "r");"#, Unmodelled, "/proc/cpuinfo"),
        (r#"pwrite(creat("f", 0600), "x", 1, 1L << 62);"#, Limit, "64 MiB"),
        (r#"for (int i = 0;; i++) sprintf(text, "%d", i), close(creat(text, 0600));"#, Limit, "4096 files"),
        (r#"FILE *f = fopen("f", "w"); fclose(f); fputs("x", f);"#, Memory, "has been closed"),
        (
            r#"char *p = mmap(NULL, 1, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); munmap(p, 1); *p = 1;"#,
            Memory,
            "freed",
        ),
        (r#"strlen(memset(calloc(24, 1), 'x', 24));"#, Memory, "no terminator"),
        (r#"strlen(memset(malloc(10), 'x', 10));"#, Memory, "no terminator"),
        (r#"accept(serve("::", 0), NULL, NULL);"#, Deadlock, "waits for a TCP connection"),
    ] {
        let ending = run_mains(&[body]).ending;
        assert!(
            matches!(&ending, Ending::Stopped(it) if it.kind == kind && it.message.contains(words)),
            "{body}: {ending:?}"
        );
    }
    let outcome = run_mains(&[r#"int count = 0; while (dup(0) >= 0) count++; printf("%d %m", count);"#]);
    assert_eq!(outcome.output, "1021 Too many open files");
}

#[test]
fn a_string_that_fills_a_block_from_calloc_works_as_on_a_real_host_with_a_note() {
    let outcome =
        run_mains(&[r#"char *s = memcpy(calloc(4, 1), "four", 4); printf("%zu %s", strlen(s), s);"#]);
    assert_eq!((&outcome.ending, outcome.output.as_str()), (&Ending::Exited(0), "4 four"));
    outcome.remarks_on(&["no terminator", "`calloc`"]);
}

#[test]
fn a_read_only_mapping_cannot_be_registered_for_writing_and_the_newest_buffers_can() {
    let body = r#"struct ibv_pd *pd = ibv_alloc_pd(ibv_open_device(ibv_get_device_list(NULL)[0])); struct ibv_buf *handle;
        void *fixed = mmap(NULL, 9, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *buffer = ibv_alloc_buf(pd, 9, &handle);
        printf("%d ", ibv_reg_mr(pd, fixed, 9, 0) && !ibv_dereg_mr(ibv_reg_buf_mr(pd, handle, buffer, 9, IBV_ACCESS_LOCAL_WRITE)));
        ibv_free_buf(handle);
        if (!ibv_reg_mr(pd, fixed, 9, IBV_ACCESS_LOCAL_WRITE)) printf("%m");"#;
    assert_eq!(run_mains(&[body]).output, "1 Bad address");
}

#[test]
fn a_hosts_own_define_replaces_the_shared_one() {
    let files =
        Texts::from([("main.c".into(), "#include <stdio.h>\nint main(void) { printf(\"%d \", N); }".into())]);
    let mut options = options(["a", "b"].map(|name| HostOptions::new(name, ["main.c"])).into());
    (options.defines, options.hosts[1].defines) = (vec!["N=1".into()], vec!["N=2".into()]);
    run(&files, &options).is_quiet_success_with("1 2 ");
}

#[test]
fn a_forgotten_config_header_is_pointed_out() {
    let files = Texts::from([("main.c".into(), "#include \"config.h\"\nint main(void) {}".into())]);
    run(&files, &options(vec![host("a", "main.c", "")]))
        .remarks_on(&["there is no config.h beside this file"]);
}

/// With the RDMA libraries' headers too.
fn run_with_libraries(body: &str) -> Outcome {
    let headers = ["errno", "poll", "sys/epoll", "rdma/rdma_cma", "infiniband/umad"];
    let includes = headers.map(|name| format!("#include <{name}.h>\n")).concat();
    let files = Texts::from([("main.c".into(), format!("{PRELUDE}{includes}int main(void) {{ {body} }}"))]);
    run(&files, &options(vec![host("a", "main.c", "")]))
}

#[test]
fn a_set_forgets_a_descriptor_that_a_library_has_closed() {
    for reuse in ["dup(set);", "int ends[2]; pipe(ends); write(ends[1], text, 1);"] {
        let body = format!(
            r#"struct rdma_event_channel *channel = rdma_create_event_channel();
            struct ibv_comp_channel *other = ibv_create_comp_channel(ibv_open_device(*ibv_get_device_list(0)));
            int set = epoll_create1(0);
            epoll_ctl(set, EPOLL_CTL_ADD, channel->fd, &(struct epoll_event){{EPOLLIN}});
            epoll_ctl(set, EPOLL_CTL_ADD, other->fd, &(struct epoll_event){{EPOLLIN}});
            ibv_destroy_comp_channel(other); {{ {reuse} }}
            rdma_destroy_event_channel(channel); {{ {reuse} }}
            printf("%d", poll(&(struct pollfd){{set, POLLIN}}, 1, 0));"#
        );
        run_with_libraries(&body).is_quiet_success_with("0");
    }
}

#[test]
fn the_libraries_keep_to_the_limit_on_descriptors() {
    for (opens, room) in [
        ("rdma_create_event_channel()", 1018),
        ("!rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP)", 1018),
        ("ibv_create_comp_channel(context)", 1018),
        ("ibv_open_device(context->device)", 509),
        ("umad_open_port(NULL, 0) >= 0", 1018),
    ] {
        let body = format!(
            r#"struct ibv_context *context = ibv_open_device(*ibv_get_device_list(0)); struct rdma_cm_id *id;
            int count = 0; dup2(1, 1023);
            while (count < 2000 && {opens}) count++;
            printf("%d %d", count, errno == EMFILE);"#
        );
        assert_eq!(run_with_libraries(&body).output, format!("{room} 1"), "{opens}");
    }
}

#[test]
fn a_library_closes_whatever_has_taken_its_number() {
    let body = r#"struct rdma_event_channel *channel = rdma_create_event_channel();
        int ends[2]; pipe(ends); dup2(ends[1], channel->fd); close(ends[1]);
        rdma_destroy_event_channel(channel);
        printf("%zd", read(ends[0], text, 1));"#;
    run_with_libraries(body).is_quiet_success_with("0");
}

#[test]
fn getcwd_fails_when_it_cannot_allocate() {
    let body = r#"char *path = getcwd(NULL, 1L << 40); printf("%d", !path && errno == ENOMEM);"#;
    run_with_libraries(body).is_quiet_success_with("1");
}
