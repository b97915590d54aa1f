//! The settings of ports and adapters, and the facts that show them.

use rdma_lab_engine::RunOptions;
use rdma_lab_engine::verbs::{DeviceKind, GidKind, LinkLayer, Mtu};

use super::{folder, pair};

fn facts(change: impl FnOnce(&mut RunOptions)) -> Result<Vec<String>, String> {
    let hosts = pair("10_port_not_active").set(change).0.device_facts(&folder("mistakes"));
    let text = |facts: Vec<(String, String)>| {
        facts.iter().map(|(name, value)| format!("{name}: {value}\n")).collect()
    };
    Ok(hosts.map_err(|error| error.to_string())?.into_iter().map(text).collect())
}

#[test]
fn the_facts_follow_the_settings() {
    let hosts = facts(|options| {
        (options.link, options.mtu, options.locked_memory) =
            (LinkLayer::Roce, Some(Mtu::Bytes4096), Some(1 << 16));
        options.gids = vec![GidKind::V2Ipv4, GidKind::V1Ipv6];
        (options.hosts[1].mtu, options.hosts[1].is_unplugged) = (Some(Mtu::Bytes512), true);
    });
    let [server, client] = &hosts.unwrap()[..] else { panic!() };
    let table = "GID[0]: ::ffff:192.0.2.1 (RoCE v2)\nGID[1]: fe80::c0ff:fe00:201 (RoCE v1)\nP_Key[0]";
    for fact in ["state: PORT_ACTIVE (4)", "active_mtu: 4096 (5)", "ulimit -l: 64 KiB", table] {
        assert!(server.contains(fact), "{fact} in\n{server}");
    }
    assert!(client.contains("state: PORT_DOWN (1)") && client.contains("active_mtu: 512 (2)"), "{client}");
    let unmanaged = &facts(|options| options.has_subnet_manager = false).unwrap()[1];
    assert!(
        unmanaged.contains("PORT_INIT (2)") && unmanaged.contains("sm_lid: 0\nport_lid: 0"),
        "{unmanaged}"
    );
}

#[test]
fn settings_that_cannot_be_had_are_refused() {
    let refusal = |change: fn(&mut RunOptions)| facts(change).unwrap_err();
    assert!(
        refusal(|o| (o.device, o.mtu) = (DeviceKind::Mthca, Some(Mtu::Bytes4096)))
            .contains("mthca0 takes is 2048")
    );
    assert!(refusal(|o| o.gids = vec![GidKind::V2Ipv4]).contains("only for RoCE"));
    assert!(
        refusal(|o| (o.link, o.gids) = (LinkLayer::Roce, vec![GidKind::V2Ipv4; 2])).contains("at most once")
    );
    assert!(
        refusal(|o| (o.link, o.has_subnet_manager) = (LinkLayer::Roce, false)).contains("only InfiniBand")
    );
}

#[test]
fn rdma_cm_connects_with_any_gid_table_that_has_its_address() {
    let with = |kind| {
        pair("05_no_connection").set(|options| (options.link, options.gids) = (LinkLayer::Roce, vec![kind]))
    };
    with(GidKind::V1Ipv4).is_silent();
    with(GidKind::V2Ipv4).is_silent();
    with(GidKind::V2Ipv6).tells("ADDR_ERROR", &["no entry for its IPv4 address", "`--gids`"]);
}

#[test]
fn a_session_shows_the_explanations_up_to_its_position() {
    let mut session = pair("09_flushes").with("BAD_KEY").session();
    while session.step() {}
    let all = session.explanations();
    let [failure, flush] = &all[..] else { panic!("{all:?}") };
    let mut repeats_at = |position| {
        session.seek(position);
        session.explanations().iter().map(|explanation| explanation.repeats).collect::<Vec<_>>()
    };
    assert_eq!(
        [failure.step - 1, failure.step, flush.step].map(&mut repeats_at),
        [vec![], vec![0], vec![0, 0]]
    );
    session.reset();
    assert_eq!(session.explanations(), []);
    while session.step() {}
    assert_eq!(session.explanations(), all);
}
