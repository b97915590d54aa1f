use super::*;

type Field = (&'static str, fn(&mut QpCaps) -> &mut u32);

const FIELDS: [Field; 5] = [
    ("cap.max_send_wr", |cap| &mut cap.max_send_wr),
    ("cap.max_recv_wr", |cap| &mut cap.max_recv_wr),
    ("cap.max_send_sge", |cap| &mut cap.max_send_sge),
    ("cap.max_recv_sge", |cap| &mut cap.max_recv_sge),
    ("cap.max_inline_data", |cap| &mut cap.max_inline_data),
];

#[test]
fn a_request_is_granted_in_full_or_refused_with_the_largest_that_fits() {
    for (device, qp_type) in
        DEVICES.into_iter().flat_map(|device| QpType::ALL.map(|qp_type| (device, qp_type)))
    {
        let mut limits = device.largest_caps(qp_type);
        for ((field, place), base) in
            FIELDS.into_iter().flat_map(|field| [(field, SMALL), (field, limits)]).collect::<Vec<_>>()
        {
            let largest = *place(&mut limits);
            for value in (0..1100).chain([largest, largest + 1, 1 << 31, u32::MAX - 3, u32::MAX]) {
                let mut asked = base;
                *place(&mut asked) = value;
                let result = device.grant(qp_type, asked);
                if value > largest {
                    let expected =
                        Refusal::TooLarge { field, value: value.into(), largest: largest.into(), device };
                    assert_eq!(result, Err(expected));
                } else {
                    let mut granted = result.unwrap();
                    assert!(
                        FIELDS.iter().all(|(_, place)| place(&mut granted) >= place(&mut asked)),
                        "{asked:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn inline_limits_are_those_of_the_real_devices() {
    assert_eq!(DEVICES.map(|device| device.largest_caps(QpType::Rc).max_inline_data), [988, 940]);
}

#[test]
fn mthca_grants_what_is_left_of_a_power_of_two_stride() {
    let grant = |qp_type, max_inline_data| {
        let granted = DeviceKind::Mthca.grant(qp_type, QpCaps { max_inline_data, ..SMALL }).unwrap();
        (granted.max_send_sge, granted.max_inline_data)
    };
    let granted = [0, 12, 13, 28, 76, 77, 460, 940].map(|inline| grant(QpType::Rc, inline));
    assert_eq!(granted, [(1, 28), (1, 28), (2, 92), (2, 92), (5, 92), (6, 220), (29, 476), (59, 988)]);
    assert_eq!(grant(QpType::Ud, 0), (1, 60));
}

#[test]
fn mlx5_rounds_its_rings_up() {
    let asked =
        QpCaps { max_send_wr: 100, max_recv_wr: 0, max_send_sge: 3, max_recv_sge: 3, max_inline_data: 0 };
    let expected = QpCaps { max_send_wr: 128, max_recv_sge: 4, max_inline_data: 92, ..asked };
    assert_eq!(DeviceKind::Mlx5.grant(QpType::Rc, asked), Ok(expected));
}

#[test]
fn a_cq_holds_one_less_than_a_power_of_two() {
    let Rig { mut adapter, context, .. } = Rig::new(DeviceKind::Mthca, LinkLayer::InfiniBand);
    let mut create =
        |cqe, vector| adapter.create_cq(context, cqe, None, vector).map(|cq| adapter.cq(cq).unwrap().cqe);
    assert_eq!([1, 10, 16, 131_071].map(|cqe| create(cqe, 0).unwrap()), [1, 15, 31, 131_071]);
    assert_eq!(refusal(create(131_072, 0)), "22: cqe is 131072, but the most that mthca0 takes is 131071");
    assert_eq!(refusal(create(0, 0)), "22: cqe is 0, but it must be from 1 to 131071");
    assert_eq!(refusal(create(i32::MIN, 0)), "22: cqe is -2147483648, but it must be from 1 to 131071");
    assert_eq!(refusal(create(1, 1)), "22: comp_vector is 1, but it can only be 0");
}

#[test]
fn a_full_table_gives_enomem_until_something_is_freed() {
    let Rig { mut adapter, context, pd, .. } = Rig::new(DeviceKind::Mthca, LinkLayer::InfiniBand);
    for _ in 1..32_768 {
        adapter.alloc_pd(context).unwrap();
    }
    assert_eq!(refusal(adapter.alloc_pd(context)), "12: the adapter already has all its 32768 PDs");
    adapter.dealloc_pd(pd).unwrap();
    assert_ne!(adapter.alloc_pd(context).unwrap(), pd);
}
