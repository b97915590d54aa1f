use super::{brought_up, get, recording, subnet_of};
use crate::subnet::{PortState, Stop};
use crate::wire::mad::smp::{self, directed, forwarding_table, port_info, switch_info};
use crate::wire::mad::{BAD_FIELD, BAD_VERSION, METHOD_GET, METHOD_SET, Mad, UNSUPPORTED, header};

#[test]
fn a_request_that_makes_no_sense_gets_its_status() {
    let (mut subnet, manager) = brought_up(&recording("fabrics/pair.net"));
    let (switch, host) = (&[1][..], &[1, 2][..]);
    for (request, status) in [
        (Mad::directed(METHOD_GET, smp::SWITCH_INFO, 0, host), UNSUPPORTED),
        (Mad::directed(METHOD_SET, smp::NODE_INFO, 0, switch), UNSUPPORTED),
        (Mad::directed(METHOD_GET, smp::PORT_INFO, 9, switch), BAD_FIELD),
        (Mad::directed(METHOD_GET, smp::PKEY_TABLE, 4, host), BAD_FIELD),
        (Mad::directed(METHOD_SET, smp::PKEY_TABLE, 9 << 16, switch), BAD_FIELD),
        (Mad::directed(METHOD_SET, smp::FORWARDING_TABLE, u32::MAX, switch), BAD_FIELD),
        (Mad::directed(METHOD_SET, smp::PORT_INFO, 1, host).with(port_info::LID, 0xc000u16), BAD_FIELD),
        (Mad::directed(METHOD_GET, smp::NODE_INFO, 0, host).with(header::CLASS_VERSION, 2u8), BAD_VERSION),
    ] {
        let before = subnet.clone();
        let response = subnet.exchange(manager.home, request).unwrap();
        assert_eq!(
            (response.get(directed::STATUS), response.get(directed::IS_RETURNING)),
            (status.into(), 1)
        );
        assert_eq!(subnet, before);
    }
}

#[test]
fn a_port_is_armed_before_it_is_active() {
    let mut subnet = subnet_of(&recording("fabrics/pair.net"));
    let home = subnet.main_port(0);
    let statuses = [PortState::Active, PortState::Armed, PortState::Active].map(|state| {
        let request = Mad::directed(METHOD_SET, smp::PORT_INFO, 2, &[1]).with(port_info::STATE, state as u8);
        subnet.exchange(home, request).unwrap().get(directed::STATUS)
    });
    assert_eq!(statuses, [BAD_FIELD.into(), 0, 0]);
}

#[test]
fn a_switch_forwards_by_the_table_that_was_set_in_it() {
    let (mut subnet, manager) = brought_up(&recording("fabrics/pair.net"));
    let table = get(&mut subnet, &[1], smp::FORWARDING_TABLE, 0).unwrap();
    assert_eq!(table.bytes(forwarding_table::PORTS)[..5], [0xff, 1, 2, 0, 0xff]);
    assert_eq!(get(&mut subnet, &[1], smp::SWITCH_INFO, 0).unwrap().get(switch_info::FORWARDING_TOP), 3);
    assert_eq!(subnet.trace(manager.home, 4).end, Err(Stop::NoRoute(2)));
    let back = Mad::directed(METHOD_SET, smp::FORWARDING_TABLE, 0, &[1])
        .with_bytes(forwarding_table::PORTS, &[1; 64]);
    subnet.exchange(manager.home, back);
    assert_eq!(subnet.trace(manager.home, 2).end, Err(Stop::NotASwitch(0)));
}
