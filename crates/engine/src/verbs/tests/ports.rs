use super::*;

#[test]
fn infiniband_has_a_lid_one_gid_and_the_default_partition() {
    let adapter = Adapter::of_host(DeviceKind::Mthca, LinkLayer::InfiniBand, 2);
    let port = adapter.query_port(1).unwrap();
    assert_eq!((port.lid, port.active_mtu.bytes()), (2, 2048));
    assert_eq!(port.query_gid(0).unwrap().unwrap().to_string(), "fe80::2:c903:0:200");
    assert_eq!(port.query_gid(31), Ok(None));
    assert_eq!(refusal(port.query_gid(32)), "22: the GID index is 32, but it must be from 0 to 31");
    assert_eq!([0, 63].map(|index| port.query_pkey(index).unwrap()), [0xffff, 0]);
    assert_eq!(refusal(port.query_pkey(-1)), "22: the P_Key index is -1, but it must be from 0 to 63");
    assert_eq!(refusal(adapter.query_port(0)), "22: port_num is 0, but it can only be 1");
}

#[test]
fn roce_has_no_lid_and_its_ip_address_at_index_three() {
    let adapter = Adapter::new(DeviceKind::Mlx5, LinkLayer::Roce);
    let port = adapter.query_port(1).unwrap();
    assert_eq!((port.lid, port.active_mtu.bytes()), (0, 1024));
    assert_eq!(port.query_gid(3).unwrap().unwrap().to_string(), "::ffff:192.0.2.1 (RoCE v2)");
}

#[test]
fn names_are_read_in_any_case() {
    assert_eq!(["MLX5", "mthca"].map(str::parse), DEVICES.map(Ok));
    assert_eq!(["IB", "InfiniBand"].map(str::parse), [Ok(LinkLayer::InfiniBand), Ok(LinkLayer::InfiniBand)]);
    assert_eq!("RoCE".parse(), Ok(LinkLayer::Roce));
    assert_eq!(
        "mlx4".parse::<DeviceKind>().unwrap_err(),
        "there is no device \"mlx4\"; choose mlx5 or mthca"
    );
    assert!("".parse::<LinkLayer>().is_err());
}
